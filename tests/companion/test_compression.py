import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.companion.compression import measure_compression
from fernery.compression.shrinking import shrink

COMMANDS = [
    "",
    "pytest",
    "make",
    "npm install",
    "grep -r x",
    "ls -R",
    "git log",
    "git diff",
    "./run",
]
ERRORS = [
    "ERROR the disk is full",
    "src/a.c:3:1: error: expected ';'",
    "fatal: bad revision",
    "ValueError: " + "long " * 200,
    "FAILED tests/test_a.py::test_b - assert 1",
]
NOISE = st.sampled_from(
    [
        *("", "diff --git a/x b/x", "@@ -1 +1 @@", "+new", "commit " + "a" * 40, "src/a.py:1:x"),
        *(
            "a,b,c",
            "test_a PASSED",
            "warning: unused",
            "├── src",
            "src/lib/x.py",
            "{",
            "\x1b[31mred",
        ),
        *("Name Stmts Miss Cover", '  File "a.py", line 1', "--- Captured stdout ---", "dir:"),
    ]
) | st.text(max_size=40)


def short(text, command="", **how):
    return shrink(text, command=command, original="kept.txt", **how)


def test_real_output_shrinks_and_keeps_every_failures_name_and_place():
    results = measure_compression(["pytest", "grep"])
    assert results["all"].needed > 40
    assert (results["all"].lost, results["all"].share > 0.5) == (0, True)


@given(
    st.lists(st.tuples(NOISE | st.sampled_from(ERRORS), st.integers(1, 120)), max_size=20),
    st.sampled_from(COMMANDS),
    st.floats(0, 1),
    st.booleans(),
)
def test_it_is_never_longer_and_never_drops_an_error(runs, command, fill, is_repeated):
    lines = [line for line, times in runs for _ in range(times)]
    text = "\n".join(lines)
    shrunk = short(text, command, fill=fill, previous=text if is_repeated else None)
    assert shrunk is None or len(text) > 1_000
    if shrunk:
        assert len(shrunk.text) < len(text)
        assert all(each.strip() in shrunk.text for each in set(ERRORS) & set(lines))
        assert shrunk.text.endswith("All of it: kept.txt]\n")


def rows(form, count=300):
    return "".join(
        form.format(n=n, word="abcdefghij"[n % 10] * (1 + n % 7)) + "\n" for n in range(count)
    )


@pytest.mark.parametrize(
    ("text", "command", "kind", "kept"),
    [
        (
            json.dumps([{"id": n, "error": "late" * (n == 250)} for n in range(300)]),
            "curl x",
            "json",
            '{"id":250,"error":"late"}',
        ),
        ("id,name,city\n" + rows('{n},"{word}, jr",Leeds'), "", "table", "(301 rows in all)"),
        (
            "NAME   READY   AGE\n" + rows("{word}   1/1   {n}d"),
            "kubectl get pods -A",
            "table",
            "NAME",
        ),
        (
            "Name Stmts Miss Cover\n" + rows("m{n}.py 9 0 100%") + "low.py 9 8 11%\nTOTAL 9 8 97%",
            "",
            "coverage",
            "low.py",
        ),
        (
            'Traceback (most recent call last):\n  File "app.py", line 7, in main\n    go()\n'
            + rows('  File "/x/site-packages/{word}.py", line {n}, in f\n    f()', 90)
            + "KeyError: 1",
            "python app.py",
            "other",
            'File "app.py", line 7',
        ),
        (
            rows("src/{word}.c:{n}:1: warning: unused") + "src/z.c:9:2: error: no",
            "make",
            "build",
            "z.c:9:2",
        ),
        (
            rows("Collecting {word}{n}") + "Successfully installed a",
            "pip install a",
            "install",
            "Successfully",
        ),
        (rows("./src/{word}/file{n}.py", 900), "find .", "listing", "./src/a/"),
        (rows("├── {word}{n}\n" + "│   └── deep\n" * 9, 40), "tree", "listing", "jjjjj39"),
        (
            rows("a{n}.py-1-before\na{n}.py:2:match\na{n}.py-3-after", 90),
            "grep -C1 m",
            "grep",
            "a0.py:2:match",
        ),
    ],
    ids=lambda each: each[:12],
)
def test_each_shape_keeps_what_matters(text, command, kind, kept):
    shrunk = short(text, command)
    assert (shrunk.kind, kept in shrunk.text, len(shrunk.text) < len(text) / 2) == (
        kind,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("command", "text", "kept"),
    [
        ("grep -n -A300 x a.py", rows("{n}-    x = a / {word}"), "\n1-    x = a / bb\n"),
        ("git diff; ruff check", "diff --git a/x b/x\n+new\n" + rows("+line {n}"), "+new"),
        ("git commit", rows("ok {n}") + "FAIL a.test.js\n" + rows("ok {n}"), "FAIL a.test.js"),
        (
            "git log -p",
            rows("commit {n}\n\n    Say {n}\ndiff --git a/x b/x\n@@\n" + "+a\n" * 900, 3),
            "commit 2\n    Say 2",
        ),
        ("make", "a" * 200_000 + "\nerror: after one long word", "error: after"),
    ],
    ids=lambda each: each[:12],
)
def test_output_that_is_not_of_its_commands_usual_form_keeps_its_sense(command, text, kept):
    assert kept in short(text, command).text


def test_a_repeat_shows_the_difference_and_a_full_context_less():
    text = rows("./src/{word}/file{n}.py")
    assert short(text, "find .", previous=text).text.startswith("Same as the last run")
    changed = short(text + "./new.py", "find .", previous=text + "./old.py").text.splitlines()
    assert changed[1:3] == ["./new.py", "No longer: ./old.py"]
    found = rows("src/{word}{n}.py:1:match")
    assert len(short(found, "rg x", fill=0.9).text) < len(short(found, "rg x").text) / 2


@pytest.mark.parametrize(
    "command", ["cat a.py", "sed -n 1,400p a.py; pytest", "git show HEAD:a.py", "ls | xargs cat"]
)
def test_a_file_that_was_asked_for_arrives_whole(command):
    assert short(rows("line {n} of the file"), command) is None


def test_the_command_passes_short_bytes_through_and_keeps_the_original(companion_home):
    def compress(data, *options):
        command = [sys.executable, "-m", "fernery", "compress", *options]
        return subprocess.check_output(command, input=data)

    assert compress(b"caf\xe9\r\n") == b"caf\xe9\r\n"
    data = rows("./src/{word}/file{n}.py").encode() + b"./caf\xe9"
    assert (
        Path(compress(data, "--session", "a").split(b"it: ")[1][:-2].decode()).read_bytes() == data
    )
    assert compress(data, "--session", "a").startswith(b"Same as the last run")
