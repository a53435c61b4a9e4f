from dataclasses import replace
from typing import Any, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from pydantic import BaseModel, Field, create_model

from core import registry
from core.arguments import Arguments, Name, Time
from core.schema import prompt_schema, schema_of


def assert_plain(schema):
    """Written apart from the code under test: visits every place that holds a schema."""
    assert isinstance(schema, dict)
    assert not {"$ref", "$defs", "title"} & set(schema)
    assert isinstance(schema.get("type", ""), str)
    assert schema.get("type") != "array" or "items" in schema
    for child in (
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *schema.get("oneOf", ()),
        *schema.get("prefixItems", ()),
        *(schema[word] for word in ("items", "additionalProperties") if word in schema),
    ):
        assert_plain(child)


def shown(arguments, description="Does a thing."):
    tool = replace(registry.all_tools()[0], arguments=arguments, description=description)
    return prompt_schema(tool)["properties"]


def _wrapped(inner):
    def model(pair):
        shape = create_model("Inner", title=(pair[0], ...))
        return shape, {"title": pair[1]}

    return st.one_of(
        inner.map(lambda pair: (list[pair[0]], [pair[1]])),
        inner.map(lambda pair: (tuple[pair[0], int], [pair[1], 1])),
        inner.map(lambda pair: (dict[str, pair[0]], {"$ref": pair[1]})),
        inner.map(lambda pair: (pair[0] | None, None)),
        inner.map(lambda pair: (pair[0] | None, pair[1])),
        inner.map(model),
    )


LEAVES = [(str, "a"), (int, 1), (Any, 2), (list, []), (dict, {}), (Literal["x", "y"], "x")]


@settings(max_examples=60)
@given(st.recursive(st.sampled_from(LEAVES), _wrapped, max_leaves=4))
def test_any_shape_becomes_plain_and_still_takes_its_values(typed):
    annotation, value = typed
    schema = schema_of(create_model("Outer", field=(annotation, ...)))
    assert_plain(schema)
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    assert validator.is_valid({"field": value})
    assert not validator.is_valid({})


def test_a_shape_that_contains_itself_ends():
    class Topic(BaseModel):
        children: list["Topic"]

    assert schema_of(Topic)["properties"]["children"]["items"] == {"type": "object"}


def test_a_field_named_like_a_keyword_and_a_default_that_holds_one_survive():
    class Book(BaseModel):
        title: str
        labels: dict[str, str] = {"title": "Ferns"}

    fields = schema_of(Book)["properties"]
    assert fields["title"] == {"type": "string"}
    assert fields["labels"]["default"] == {"title": "Ferns"}


def test_a_model_is_offered_null_only_where_it_is_told_what_null_does():
    class Edit(Arguments):
        author: Name | None = None
        note: str | None = Field(None, description="Null clears it.")

    assert shown(Edit)["author"] == {"type": "string"}
    assert {"type": "null"} in shown(Edit)["note"]["anyOf"]
    assert {"type": "null"} in shown(Edit, "Null clears a field.")["author"]["anyOf"]


def test_a_model_is_told_of_times_without_a_format_that_would_refuse_dates():
    class Period(Arguments):
        since: Time | None = None

    assert shown(Period)["since"] == {"type": "string", "description": "ISO 8601."}


@pytest.mark.parametrize("tool", registry.all_tools(), ids=lambda tool: tool.name)
def test_every_tools_schemas_are_plain_objects(tool):
    for schema in (prompt_schema(tool), schema_of(tool.arguments), schema_of(tool.output)):
        assert schema["type"] == "object"
        assert_plain(schema)
        Draft202012Validator.check_schema(schema)
