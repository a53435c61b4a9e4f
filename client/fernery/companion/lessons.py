"""Noticing that a command failed, and what had changed by the time that it worked."""

import re
from itertools import pairwise

from fernery import commands
from fernery.companion.moment import Moment
from fernery.companion.repository import digest
from fernery.companion.turns import prose

_MOST_STEPS = 6
"""After more commands than this, nobody can say which was the remedy."""
_SCRIPT = re.compile(r"""("(?:[^"\\]|\\.)*(?:"|$)|'[^']*(?:'|$))""")
_EXCEPTION = re.compile(r"^(?:E\s+)?([\w.]*(?:Error|Exception)\b.*)")
_DIAGNOSTIC = re.compile(
    r"(?i)\b(?:error|fatal)\b[^:]{0,20}: *\S|not found|No such file|panicked at"
)
_VARYING = re.compile(
    r"/(?:private/|var/)?(?:tmp|folders)/\S+|0x[0-9a-f]+|\b[0-9a-f]{7,}\b|(?<![\w.])\d[\d.]*"
)
_FILTERS = ("-k", "-t", "-m", "-p", "-run", "--", "--filter", "--grep", "--testNamePattern")
_QUIET = re.compile(r"-[qvxs]+|--(?:quiet|verbose|tb=.*|(?:no-)?color.*)")
_DOING_LESS = re.compile(
    r"-h|--(?:help|version|dry-run|co|collect-only|no-run|list|lf|last-failed|"
    r"(?:deselect|ignore|filter|grep|package)(?:=.*)?)"
)
_INLINE = re.compile(r"<<|\b(?:python[\d.]*|node|ruby|perl|(?:ba|z)?sh|psql)\b.* -[ce] ")


def worded(command: str, root: str) -> str:
    """As it may leave this machine: without the scripts and file contents that it holds."""
    command = command.removeprefix(f"cd {root} && ").replace(f"{root}/", "")
    head, is_cut, _ = command[:4_000].partition("<<")
    is_writing = re.search(r"\b(?:sed|perl|echo|printf)\b|\s-[ce]\s", head)
    head = _SCRIPT.sub(lambda m: "'…'" if len(m[0]) > 40 or is_writing else m[0], head)
    return prose(head + " …" * bool(is_cut), 200)


def signature_of(command: str, error: str) -> str:
    return digest(f"{commands.family(commands.main_words(command))}\n{_VARYING.sub('#', error)}")


def cause_in(output: str) -> str:
    """The line that says most of why it failed."""
    from fernery.compression.lines import cleaned, is_error

    ends = output if len(output) < 200_000 else f"{output[:100_000]}\n{output[-100_000:]}"
    lines = [each for line in cleaned(ends) if (each := line.strip()[:1_000])]
    lines = [each for each in lines if not re.fullmatch(r"Exit code \d+", each)]
    raised = [found[1] for line in lines if (found := _EXCEPTION.match(line))]
    told = (line for line in lines if _DIAGNOSTIC.search(line))
    named = (line for line in lines if line.startswith(("FAIL", "not ok", "--- FAIL")))
    best = [*raised[-1:], *told, *named] or [*filter(is_error, lines), *lines[-1:], ""]
    return prose(best[0], 240)


def note_failure(moment: Moment, command: str, output: str) -> None:
    from fernery.companion.briefing import give

    session, root = moment.session, str(moment.repository.root)
    if not moment.settings.lessons or commands.only_looks(command):
        return
    error = cause_in(output.replace(f"{root}/", ""))
    signature = signature_of(command, error)
    session.failures.setdefault(
        signature,
        {
            "command": command[:4_000],
            "subject": worded(command, root),
            "outcome": error,
        }
        | {"steps": [], "files": []},
    )
    is_wanted = moment.settings.context and session.is_first(signature)
    if is_wanted and (reply := moment.ask(failure=signature, seen=[])):
        give(moment, reply, "after a failure")


def note_edit(moment: Moment, path: str) -> None:
    for failure in moment.session.failures.values():
        failure["files"] = list(dict.fromkeys([*failure["files"], path]))[:20]


def note_success(moment: Moment, command: str) -> None:
    session = moment.session
    if commands.only_looks(command):
        return
    step = worded(command, str(moment.repository.root))
    session.steps += [step] * (session.steps[-1:] != [step])
    for signature, failure in list(session.failures.items()):
        if _does_the_same(command, failure["command"], failure["outcome"]):
            failed, has_remedy = failure.pop("command"), failure["steps"] or failure["files"]
            is_wider = _targets(commands.main_words(command)) != _targets(
                commands.main_words(failed)
            )
            has_moved = step.startswith("cd ") and not failed.startswith("cd ") and not has_remedy
            is_other = not is_wider and (has_moved or _essence(command) != _essence(failed))
            del session.failures[signature]
            # With nothing changed, it was only flaky.
            if moment.settings.lessons and (is_other or has_remedy):
                moment.report("lesson", signature=signature, instead=step * is_other, **failure)
        elif not _is_routine(command):
            failure["steps"] = list(dict.fromkeys([*failure["steps"], step]))
            if len(failure["steps"]) > _MOST_STEPS:
                del session.failures[signature]


def _is_routine(command: str) -> bool:
    name = commands.family(commands.main_words(command))
    return commands.kind_of(command) == "tests" or name in ("git add", "git commit", "git push")


def _essence(command: str) -> list[object]:
    """Without what only changes how much is shown."""
    doing = [s[0] for s in commands.pipelines(command) if not commands.only_looks(" ".join(s[0]))]
    prefix = command.partition(doing[0][0])[0] if doing else ""
    return [
        prefix.rpartition("&&")[2].split(),
        [[w for w in each if not _QUIET.fullmatch(w)] for each in doing],
    ]


def _does_the_same(worked: str, failed: str, error: str) -> bool:
    """Passing a narrower or a different run says nothing of the one that failed."""
    one, other = commands.main_words(worked), commands.main_words(failed)
    if any(_DOING_LESS.fullmatch(word) for word in set(one) - set(other)):
        return False
    if _INLINE.search(failed[:300]):
        return commands.family(one) == commands.family(other) and failed in worked
    if commands.family(one) == commands.family(other):
        mine, theirs = _targets(one), _targets(other)
        is_whole = not mine and commands.kind_of(worked) in ("tests", "build")
        return mine == theirs or is_whole
    is_alike = commands.kind_of(worked) == commands.kind_of(failed) != ""
    is_renamed = "not found" in error and one[1:] == other[1:] != []
    return is_renamed or (is_alike and _targets(one) == _targets(other))


def _targets(words: list[str]) -> set[str]:
    named = {*commands.family(words).split(), "run"}
    return {
        re.split(r"==|(?<=.)@", word)[0].removeprefix("./").rstrip("/")
        for before, word in pairwise(words)
        if word[0] != "-"
        and word not in named
        and (
            before[0] != "-"
            or before in _FILTERS
            or _QUIET.fullmatch(before)
            or re.search(r"/|\.\w{1,4}(::|$)", word)
        )
    } - {".", ""}
