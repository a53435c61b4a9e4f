from core.caller import Caller
from core.registry import Effect, Reply, tool
from orgs import reach
from orgs.claims import detail, disagreements, making, presenting, rendering, verifying
from orgs.claims.arguments import (
    ClaimsArguments,
    MakeArguments,
    SettleArguments,
    VerifyArguments,
)
from orgs.claims.shapes import ClaimDetail, Claims, Done


@tool(title="Read claims", capability="org", applies=reach.belongs)
def memory_claims(caller: Caller, args: ClaimsArguments) -> Reply[Claims]:
    """List claims and their support. With id: one's roots and best verifiers."""
    if args.id:
        standing, claim = detail.find(caller, args.id)
        found = Claims(claim=detail.describe(standing, detail.lineage_of(claim)))
        return Reply(rendering.claims(found), found)
    standing = reach.standing(caller, args.organisation)
    if args.show == "disagreements":
        found = Claims(disagreements=presenting.open_disagreements(standing)[: args.limit])
    elif args.show == "bridges":
        found = Claims(bridges=presenting.bridges(standing)[: args.limit])
    else:
        wanted = args.model_dump(include={"query", "entity", "kind", "cursor", "limit"})
        items, cursor = presenting.page_of_claims(standing, **wanted)
        found = Claims(items=items, next_cursor=cursor)
    return Reply(rendering.claims(found), found)


@tool(
    title="Make a claim",
    capability="org",
    effect=Effect.ADDS,
    idempotent=False,
    applies=reach.belongs,
)
def memory_claim(caller: Caller, args: MakeArguments) -> Reply[ClaimDetail]:
    """State a hypothesis or prediction, or roll claims up. For a fact, use memory_share."""
    standing = reach.standing(caller, args.organisation)
    common = args.model_dump(include={"text", "to", "answerable"})
    if args.rests_on:
        claim = making.roll_up(standing=standing, uids=args.rests_on, **common)
    else:
        claim = making.state(standing=standing, due_at=args.due_at, **common)
    found = detail.describe(standing, detail.lineage_of(claim))
    return Reply(rendering.detail(found), found)


@tool(title="Verify a claim", capability="org", effect=Effect.ADDS, applies=reach.belongs)
def memory_claim_verify(caller: Caller, args: VerifyArguments) -> Reply[Done]:
    """Put a question to a colleague who is not shown the claim; or answer, decline or judge one."""
    if args.question:
        row = verifying.request(
            caller=caller, uid=args.id, question=args.question, verifier=args.verifier
        )
        text = f"Asked {row.verifier.email}, as request {row.uid}."
        return Reply(text, Done(id=row.uid, status=row.state))
    if args.verdict:
        status = verifying.judge(caller=caller, uid=args.id, verdict=args.verdict).state
    else:
        verifying.answer(caller=caller, uid=args.id, text=args.answer)
        status = "answered" if args.answer else "declined"
    return Reply(f"Recorded: {status}.", Done(id=args.id, status=status))


@tool(title="Settle a claim", capability="org", effect=Effect.DESTROYS, applies=reach.belongs)
def memory_claim_settle(caller: Caller, args: SettleArguments) -> Reply[Done]:
    """For good: a prediction or hypothesis held or failed, both sides of a disagreement hold, or
    your own word, roll-up or answer is retracted."""
    if args.outcome == "retracted":
        making.retract(caller=caller, uid=args.id)
        return Reply("Retracted.", Done(id=args.id, status="retracted"))
    if args.outcome == "both_hold":
        disagreements.close(caller=caller, uid=args.id)
        status = "closed"
    else:
        claim = making.settle(caller=caller, uid=args.id, held=args.outcome == "held")
        status = "confirmed" if claim.held else "refuted"
    return Reply(f"It is {status}.", Done(id=args.id, status=status))
