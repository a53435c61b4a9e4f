"""What the tools and the pages may ask about questions and claims."""

from typing import Annotated, Literal, Self

from pydantic import AliasChoices, Field, StringConstraints, model_validator

from core import limits
from core.arguments import Arguments, EndTime, Id, Name

Words = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.CLAIM_CHARS)
]
InOrganisation = Annotated[Name | None, Field(description="If you are in several.")]


class AskArguments(Arguments):
    question: Words = Field(validation_alias=AliasChoices("question", "query"))
    departments: list[Name] = Field(
        [], max_length=limits.QUESTION_TARGETS, description="Default: all in scope."
    )
    scope: Name | None = Field(None, description="A department, with all beneath it.")
    budget: int = Field(20, ge=1, le=limits.QUESTION_BUDGET, description="The most claims.")
    days: int = Field(7, ge=1, le=limits.QUESTION_DAYS, description="Until it expires.")
    organisation: InOrganisation = None


class QuestionsArguments(Arguments):
    id: Id | None = None
    organisation: InOrganisation = None


class ReplyArguments(Arguments):
    id: Id
    approve: list[Id] | None = Field(
        None, max_length=limits.QUESTION_BUDGET, description="Claims that may leave."
    )
    decline: bool = False

    @model_validator(mode="after")
    def _one_or_other(self) -> Self:
        if self.decline == (self.approve is not None):
            raise ValueError("Give either approve, with the ids of claims, or decline")
        return self


class ClaimsArguments(Arguments):
    id: Id | None = Field(None, description="A claim or evidence.")
    show: Literal["claims", "disagreements", "bridges"] = Field(
        "claims", description="bridges: names that link departments."
    )
    query: Words | None = Field(None, description="Words that each must have.")
    entity: Name | None = None
    kind: Literal["fact", "hypothesis", "prediction"] | None = None
    limit: int = Field(20, ge=1, le=limits.HITS)
    cursor: Id | None = None
    organisation: InOrganisation = None


class MakeArguments(Arguments):
    text: Words | None = None
    to: Name | None = Field(None, description="A department, project or 'company'.")
    due_at: EndTime | None = Field(None, description="Makes it a prediction.")
    rests_on: list[Id] = Field(
        [], max_length=limits.ROLLED_UP_CLAIMS, description="Makes it a roll-up of these claims."
    )
    answerable: bool = Field(False, description="Askers may be given it.")
    organisation: InOrganisation = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if not self.text and not self.rests_on:
            raise ValueError("text: say what you claim, or give rests_on to roll claims up")
        if self.due_at and self.rests_on:
            raise ValueError("due_at: a roll-up cannot be a prediction")
        return self


class VerifyArguments(Arguments):
    id: Id = Field(description="A claim with question; otherwise a request.")
    question: Words | None = Field(None, description="Must not give the claim away.")
    verifier: Name | None = Field(None, description="An e-mail. Default: the best.")
    answer: Words | None = Field(None, description="What you know yourself.")
    decline: bool = False
    verdict: Literal["agrees", "disagrees", "unrelated"] | None = Field(
        None, description="On an unsure answer."
    )

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(map(bool, (self.question, self.answer, self.decline, self.verdict))) != 1:
            raise ValueError("Give exactly one of question, answer, decline and verdict")
        if self.verifier and not self.question:
            raise ValueError("verifier: this goes only with question")
        return self


class SettleArguments(Arguments):
    id: Id
    outcome: Literal["held", "failed", "both_hold", "retracted"]
