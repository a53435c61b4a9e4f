from drf_spectacular.validation import validate_schema
from jsonschema import Draft202012Validator

from core import registry
from tests.support.orgs import make_org

DOCUMENT = "/api/openapi.json"


def operations(document):
    return {each["operationId"] for path in document["paths"].values() for each in path.values()}


def test_the_document_is_valid_and_has_every_tool_and_resource(api, owner, capsys):
    make_org(owner)
    document = api.get(DOCUMENT).json()
    validate_schema(document)
    tools = {tool.name for tool in registry.all_tools()}
    assert operations(document) >= tools | {"keys_create", "collections_destroy"}
    assert "Warning" not in capsys.readouterr().err


def test_it_describes_only_what_the_key_may_call(owner, api_with):
    reading = api_with(owner.new_key("read")).get(DOCUMENT).json()
    readable = {tool.name for tool in registry.all_tools() if tool.capability == "read"}
    assert operations(reading) == readable | {"attachments_retrieve", "me"}
    assert set(reading["components"]["schemas"]) == {"Error"}
    managing = operations(api_with(owner.new_key("manage")).get(DOCUMENT).json())
    assert "collections_create" in managing
    assert not managing & {"collections_destroy", "memory_recall"}


def test_replies_fit_the_document(api):
    document = api.get(DOCUMENT).json()
    for path, reply in [
        ("memory_add", api.post("memory_add", text="The hay is dry")),
        ("memory_list", api.post("memory_list")),
        ("memory_get", api.post("memory_get", id="unknown")),
        ("keys/", api.post("keys/", name="Laptop", capabilities=["read"])),
        ("collections/", api.post("collections/", name="barn")),
    ]:
        responses = document["paths"][f"/api/v1/{path}"]["post"]["responses"]
        described = responses[str(reply.status_code) if reply.status_code < 400 else "default"]
        schema = described["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": document["components"]}).validate(reply.json())


def test_it_needs_a_key_or_a_sign_in(owner, client, failure):
    assert failure(client.get(DOCUMENT)) == (401, "unauthenticated")
    client.force_login(owner.user)
    assert "memory_add" in operations(client.get(DOCUMENT).json())
    narrowed = client.get(DOCUMENT, headers={"X-API-Key": owner.new_key("read")})
    assert "memory_add" not in operations(narrowed.json())
