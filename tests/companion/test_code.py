"""The code graph, through its tools."""

import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.server.mcpserver.exceptions import ToolError

from benchmarks.companion.graph import measure_graph
from benchmarks.companion.outputs import DJANGO
from fernery.code import language
from fernery.companion import repository
from fernery.companion.anchors import Code
from fernery.companion.destination import Destination
from fernery.companion.serving import CodeTools
from tests.support.companion import make_repository

# In each, `checkout` in the second file calls `total` in the first.
PROJECTS = {
    "python": {
        "shop/prices.py": "def total(): ...",
        "shop/cart.py": "from .prices import total as t\ndef checkout(): t()",
    },
    "javascript": {
        "prices.js": "export const total = () => 1;",
        "cart.mjs": 'import { total } from "./prices.js";\nfunction checkout() { total(); }',
    },
    "commonjs": {
        "prices.js": "function total() {}",
        "cart.js": 'const prices = require("./prices");\nfunction checkout() { prices.total(); }',
    },
    "typescript": {
        "lib/index.ts": "export function total(): number { return 1; }",
        "cart.tsx": 'import * as lib from "./lib";\n'
        "class Cart { checkout() { return <b>{lib.total()}</b>; } }",
    },
    "go": {
        "prices/sum.go": "package prices\nfunc total() {}",
        "cart/cart.go": 'package cart\nimport "example.com/shop/prices"\n'
        "func (c *Cart) checkout() { prices.total() }",
    },
    "rust": {
        "src/prices.rs": "pub fn total() {}",
        "src/cart.rs": "use crate::prices::total;\nimpl Cart { fn checkout(&self) { total(); } }",
    },
    "java": {
        "src/shop/Prices.java": "package shop;\nclass Prices { static void total() {} }",
        "src/web/Cart.java": "package web;\nimport shop.Prices;\n"
        "class Cart { void checkout() { Prices.total(); } }",
    },
    "c": {
        "prices.h": "static int total(void) { return 1; }",
        "cart.c": '#include "prices.h"\nint *checkout(void) { total(); }',
    },
    "cpp": {
        "prices.hpp": "class Prices { static int total() { return 1; } };",
        "cart.cpp": '#include "prices.hpp"\nvoid Cart::checkout() { Prices::total(); }',
    },
    "csharp": {
        "Shop/Prices.cs": "namespace Acme.Shop;\nclass Prices { static void total() {} }",
        "Web/Cart.cs": "using Acme.Shop;\nclass Cart { void checkout() { Prices.total(); } }",
    },
    "ruby": {
        "prices.rb": "module Prices\n  def self.total; end\nend",
        "cart.rb": 'require_relative "prices"\nclass Cart\n  def checkout\n    Prices.total\n'
        "  end\nend",
    },
    "php": {
        "Shop/Prices.php": "<?php namespace Shop;\nclass Prices { static function total() {} }",
        "cart.php": "<?php use Shop\\Prices;\nfunction checkout() { Prices::total(); }",
    },
    "bash": {"prices.sh": "total() { :; }", "cart.sh": "source ./prices.sh\ncheckout() { total; }"},
}
SHOP = {
    "prices.py": "class Prices:\n    def total(self):\n        return self.tax()\n\n"
    "    def tax(self): ...\n",
    "cart.py": "import json\nfrom prices import Prices\n\ndef checkout():\n"
    "    Prices.total(None)\n",
    "web.py": "import cart\n\ndef view(thing):\n    cart.checkout()\n    thing.tax()\n",
}

pytestmark = pytest.mark.usefixtures("companion_home")


def tools_in(folder, files):
    return CodeTools(repository.find(make_repository(folder / "shop", files)), Destination(""))


@pytest.mark.parametrize("name", PROJECTS)
def test_each_language_gives_a_certain_call_across_files(tmp_path, name):
    tools, (defining, calling) = tools_in(tmp_path, PROJECTS[name]), PROJECTS[name]
    [caller] = tools.code_graph("callers", "total").splitlines()[1:]
    assert caller.startswith(calling)
    assert caller.endswith("checkout")
    assert tools.code_graph("dependents", defining).splitlines()[1:] == [calling]
    assert "total" in tools.code_skeleton(defining)


def test_every_question_has_an_answer_and_a_guess_is_marked(tmp_path):
    ask = tools_in(tmp_path, SHOP).code_graph
    assert ask("callers", "tax").splitlines()[1:] == [
        "prices.py:3 in Prices.total",
        "web.py:5 in view (guess)",
    ]
    assert ask("callees", "view").splitlines()[1:] == [
        "checkout cart.py:4",
        "Prices.tax prices.py:5 (guess)",
    ]
    assert "\n      Prices.tax prices.py:5\n" in ask("call_chain", "view")
    assert "\n      view web.py:3\n" in ask("call_chain", "tax", direction="up")
    assert ask("path", "view", to="Prices.tax").count("->") == 3
    assert ask("imports", "cart.py").splitlines()[1:] == ["prices.py", "From elsewhere: json"]
    assert ask("search", "price tot").startswith("Prices.total prices.py:2")
    assert "Holds: total, tax" in ask("explain", "Prices")
    assert "3 files" in ask("communities")
    assert "1 checkout cart.py:4" in ask("hubs")
    with pytest.raises(ToolError, match=r"Give one of:\ncart.py#checkout"):
        ask("callers", "check")


def test_edits_deletions_and_a_damaged_graph_are_taken_in(tmp_path):
    tools, root = tools_in(tmp_path, SHOP), tmp_path / "shop"
    assert "web.py" in tools.code_graph("callers", "checkout")
    (root / "web.py").unlink()
    (root / "new.py").write_bytes(
        "import cart\r\ndef café():\r\n    cart.checkout(\r\n)".encode("utf-8-sig")
    )
    (tmp_path / "private.py").write_text("def hidden(): ...")
    (root / "link.py").symlink_to(tmp_path / "private.py")
    assert tools.code_graph("callers", "checkout").splitlines()[1:] == ["new.py:3 in café"]
    repository.find(root).graph_file.write_bytes(b"junk" * 999)
    assert tools.code_graph("search", "hidden") == "No definition has such a name."


def test_another_language_is_one_query_file(tmp_path, companion_home):
    (companion_home / "languages").mkdir()
    (companion_home / "languages/starlark.scm").write_text(
        "; grammar: tree_sitter_python.language\n; extensions: .bzl\n"
        "(function_definition name: (identifier) @name) @function\n"
        "(call function: (identifier) @call)\n"
    )
    language.by_extension.cache_clear()
    try:
        tools = tools_in(tmp_path, {"rules.bzl": "def a(): pass\ndef b(): a()\n"})
        assert tools.code_graph("callers", "a").endswith("rules.bzl:2 in b")
    finally:
        language.by_extension.cache_clear()


def test_an_anchor_changes_only_with_its_own_code(tmp_path):
    found = repository.find(make_repository(tmp_path / "shop", SHOP))
    names = ["fn:prices.py#Prices.total", "fn:prices.py#tax", "file:prices.py", "file:../x"]
    before = Code(found).digests(names)
    (found.root / "prices.py").write_text("\n\n" + SHOP["prices.py"].replace("...", "return 1"))
    after = Code(found).digests(names)
    assert [before[name] == after[name] for name in names] == [True, False, False, True]
    assert after["file:../x"] == ""


def test_jedi_agrees_on_a_part_of_django():
    result = measure_graph(20, DJANGO / "template")
    assert result.agreed >= 18


def test_the_tools_are_served_over_stdio_and_verify_a_memory(tmp_path, sdk):
    root = make_repository(tmp_path / "shop", SHOP)
    place = {
        "collection": repository.find(root).collection,
        "tags": ["fn:cart.py#checkout", "stale"],
    }
    uid = sdk.call("memory_add", text="checkout ignores tax", **place).data["id"]

    async def talk():
        command = {"command": sys.executable, "args": ["-m", "fernery", "code"], "cwd": root}
        async with Client(StdioServerParameters(**command, env=dict(os.environ))) as client:
            assert len((await client.list_tools()).tools) == 3
            calls = [
                ("code_skeleton", {"path": str(root / "prices.py")}),
                ("code_verify", {"id": uid}),
            ]
            calls.append(("code_graph", {"action": "callers"}))
            return [await client.call_tool(*each) for each in calls]

    skeleton, verified, refused = asyncio.run(talk())
    assert "  2-3 def total(self)" in skeleton.content[0].text
    assert verified.content[0].text == "Verified, against fn:cart.py#checkout."
    assert (refused.is_error, "needs a target" in refused.content[0].text) == (True, True)
    assert sdk.call("memory_get", id=uid).data["tags"] == ["fn:cart.py#checkout"]
