"""What a shell command is for, judged by its words. Nothing here runs one."""

import re
import shlex

_PARTS = re.compile(
    r"""(?:[^;&|\n'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(?<=[<>])&|&(?=>))+|\|(?!\|)"""
)
_REDIRECTION = re.compile(r"\d?[<>]|&>")
_WRAPPERS = {"sudo", "time", "env", "nice", "npx", "bunx", "command", "xvfb-run", "timeout"}
_RUNNERS = {"uv", "poetry", "pipenv", "pdm", "hatch", "bundle", "pnpm", "yarn"}
_WITH_VERBS = {
    *("git", "cargo", "go", "npm", "pnpm", "yarn", "bun", "pip", "pip3", "uv", "poetry", "docker"),
    *("dotnet", "mvn", "gradle", "gradlew", "make", "apt", "apt-get", "brew", "bundle", "composer"),
    *("manage.py", "conda", "gem", "swift", "mix", "rake", "kubectl"),
}
_KINDS = {
    "file": "cat|head|tail|sed|awk|nl|less|bat|jq|cut|echo|printf|xxd|od|diff|git (cat-file|blame)",
    "grep": "e?grep|fgrep|rg|ag|ack|git grep",
    "listing": "ls|find|fd|tree|du|git ls-(files|tree)|(pip3?|npm|pnpm) (ls|list|freeze)",
    "git": r"git \S+",
    "tests": r"pytest|py\.test|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|"
    r"\S+ (next)?test\S*",
    "install": r"(?!kubectl)\S+ (install|ci|i|add|sync|fetch|update|upgrade|get|restore|pip)|yarn",
    "build": r"tsc|gcc|g\+\+|cc|clang\S*|rustc|javac|make( \S+)?|cmake|ninja|mypy|ruff|"
    r"eslint|pylint|"
    r"flake8|pyright|webpack|vite|\S+ (build|check|clippy|vet|compile|package|lint|typecheck)\S*",
}
_LOOKING = re.compile(
    r"cd|pwd|which|type|wc|stat|file|test|\[|true|false|sleep|date|ps|cmp|sort|export|"
    r"git (status|diff|log|show|branch|remote|rev-parse|describe|shortlog|reflog)"
)


def pipelines(command: str) -> list[list[list[str]]]:
    """The words of each stage of each pipeline, less redirections and what only wraps a program."""
    found: list[list[list[str]]] = []
    is_piped = False
    for part in _PARTS.findall(command[:4000].partition("<<")[0]):
        if part == "|":
            is_piped = bool(found)
        elif words := _unwrapped(part):
            found += [] if is_piped else [[]]
            found[-1].append(words)
            is_piped = False
    return found


def main_words(command: str) -> list[str]:
    """Those of the last program that does more than look, or else of the last."""
    firsts = [stages[0] for stages in pipelines(command)]
    return next(
        (each for each in reversed(firsts) if not _only_looks(each)), firsts[-1] if firsts else []
    )


def family(words: list[str]) -> str:
    """The program, with its verb if it has verbs: `pytest`, `cargo test`, `npm build`."""
    if not words:
        return ""
    program, rest = words[0].rpartition("/")[2], words[1:]
    if program == "git" and rest[:1] in (["-C"], ["-c"]):
        return family([program, *rest[2:]])
    verbs = [each for each in rest if not each.startswith("-") and "=" not in each]
    if program in ("npm", "pnpm", "yarn", "bun") and verbs[:1] == ["run"]:
        verbs = verbs[1:]
    if program == "node" and "--test" in rest:
        return "node test"
    return f"{program} {verbs[0]}"[:60] if program in _WITH_VERBS and verbs else program[:60]


def kind_of(command: str) -> str:
    """`file`, `grep`, `listing`, `git`, `tests`, `install`, `build`, or nothing."""
    every = pipelines(command)
    # What prints a file among other things must still arrive whole.
    shown = [s[0] for s in every if _kind(s[0]) == "file" and s[0][0] not in ("echo", "printf")]
    if shown or re.search(r"(?:\bxargs|-exec|\bdo)(?: -\S+)* (?:cat|head|tail)\b", command[:4000]):
        return "file"
    return _kind(main_words(command))


def is_mixed(command: str) -> bool:
    """It shows a search, a listing or history beside output of another kind."""
    firsts = [stages[0] for stages in pipelines(command)]
    shown = {_kind(each) for each in firsts if _only_looks(each)} & {"grep", "listing", "git"}
    return bool(shown - {kind_of(command)})


def only_looks(command: str) -> bool:
    is_writing = re.search(r"(?<![0-9&])>(?!&|\s*/dev/null)|\bsed\s+-i|-delete\b", command)
    return not is_writing and all(_only_looks(stages[0]) for stages in pipelines(command))


def _kind(words: list[str]) -> str:
    name = family(words)
    if name == "git show" and any(":" in each for each in words[2:] if each[0] != "-"):
        return "file"
    return next((kind for kind, names in _KINDS.items() if re.fullmatch(names, name)), "")


def _only_looks(words: list[str]) -> bool:
    return bool(_LOOKING.fullmatch(family(words))) or _kind(words) in ("file", "grep", "listing")


def _unwrapped(part: str) -> list[str]:
    try:
        words = [each for each in shlex.split(part.strip(" (){}")) if each]
    except ValueError:
        words = part.split()
    words = words[: next((n for n, w in enumerate(words) if _REDIRECTION.match(w)), len(words))]
    while words:
        program = words[0].rpartition("/")[2]
        if program in _WRAPPERS or re.fullmatch(r"\w+=.*|-.*|[\d.]+[smh]?", words[0]):
            words = words[1:]
        elif program in _RUNNERS and words[1:2] == [
            "exec" if program in ("bundle", "pnpm", "yarn") else "run"
        ]:
            words = words[2:]
        elif re.fullmatch(r"python[\d.]*", program) and words[1:2] in (["-m"], ["manage.py"]):
            words = words[2:] if words[1] == "-m" else words[1:]
        else:
            break
    return words
