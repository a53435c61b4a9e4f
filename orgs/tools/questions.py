from core.caller import Caller
from core.registry import Effect, Reply, tool
from orgs import reach
from orgs.claims import answers, asking, rendering, verifying
from orgs.claims.arguments import AskArguments, QuestionsArguments, ReplyArguments
from orgs.claims.shapes import AnswerData, Incoming, Questions
from orgs.models import Verification

_LISTED = 100


@tool(
    title="Ask departments",
    capability="org",
    effect=Effect.ADDS,
    idempotent=False,
    applies=reach.belongs,
)
def memory_ask_depts(caller: Caller, args: AskArguments) -> Reply[AnswerData]:
    """Ask departments that you do not read. Their claims come chained by shared names, some only
    after a person approves."""
    standing = reach.standing(caller, args.organisation)
    question = asking.ask(
        standing=standing,
        text=args.question,
        departments=args.departments,
        scope=args.scope,
        budget=args.budget,
        days=args.days,
    )
    found = answers.answer(standing, question)
    return Reply(rendering.answer(found), found)


@tool(title="Read questions", capability="org", applies=reach.belongs)
def memory_questions(caller: Caller, args: QuestionsArguments) -> Reply[Questions]:
    """List questions and requests to verify. With id: the answer so far, or what would leave."""
    found = Questions()
    if args.id:
        standing, question, target = asking.locate(caller, args.id)
        if question:
            found["answer"] = answers.answer(standing, question)
        if target and not (question and target.in_reach):
            asking.refresh(target)
            found["incoming"] = answers.incoming(standing, target)
    else:
        standing = reach.standing(caller, args.organisation)
        waiting = verifying.put_to(standing).filter(state=Verification.State.WAITING)
        found = Questions(
            asked=answers.asked(standing),
            inbox=answers.inbox(standing),
            to_verify=verifying.request_data(standing, waiting[:_LISTED]),
            to_judge=[*map(verifying.verification_data, verifying.to_judge(standing)[:_LISTED])],
        )
    return Reply(rendering.questions(found), found)


def _is_a_member(caller: Caller) -> bool:
    return reach.belongs(caller) and caller.agent_id is None


@tool(title="Reply to a question", capability="org", effect=Effect.ADDS, applies=_is_a_member)
def memory_question_reply(caller: Caller, args: ReplyArguments) -> Reply[Incoming]:
    """Approve claims to leave your department, or decline. Do so only on a person's word."""
    target = asking.reply(caller=caller, uid=args.id, approve=args.approve)
    found = answers.incoming(asking.locate(caller, args.id)[0], target)
    return Reply(rendering.incoming(found), found)
