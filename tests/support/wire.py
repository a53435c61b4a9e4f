"""Spans for tests, and the wire read back as tuples."""

from agents_app.models import Agent, WireEvent

TRACE = "5b8efff798038103d269b633813fc60c"


def attributes(values):
    return [{"key": key, "value": {"stringValue": text}} for key, text in values.items() if text]


def span(number, parent=None, *, invoke=None, tool=None, agent=None, **fields):
    """In OTLP's JSON."""
    operation = "invoke_agent" if invoke else "execute_tool" if tool else None
    named = {
        "gen_ai.operation.name": operation,
        "gen_ai.agent.name": invoke or agent,
        "gen_ai.tool.name": tool,
    }
    return {
        "traceId": TRACE,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": "step",
        "attributes": attributes(named),
        **fields,
    }


def export(*spans, service="app"):
    resource = {"attributes": attributes({"service.name": service})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": list(spans)}]}]}


def on_the_wire(order="pk"):
    """(caller, action, targets, error) for each row. A stranger's name is in brackets."""
    names = dict(Agent.objects.values_list("pk", "name"))

    def read(row):
        caller = names.get(row.agent_id) or (f"[{row.stranger}]" if row.stranger else "account")
        targets = [names[pk] for pk in row.targets]
        targets += [f"[{row.target_stranger}]"] if row.target_stranger else []
        return caller, row.action, sorted(targets), row.error

    return [read(row) for row in WireEvent.objects.order_by(order)]


def admin_rows(owner):
    WireEvent.objects.create(user=owner.user, action="memory_ask_agents", door="rest")
