"""The `fernery` command. A hook runs with each step of an agent, so it goes round the parser."""

import sys

_WITH_A_VALUE = ("--config-dir", "--profile")


def main() -> None:
    words = sys.argv[1:]
    place = 0
    while words[place : place + 1] and words[place] in _WITH_A_VALUE:
        place += 2
    if words[place : place + 1] == ["hook"] and "--help" not in words:
        from fernery.companion.hook import run

        run(words[:place] + words[place + 1 :])
    else:
        from fernery import cli

        cli.main()


if __name__ == "__main__":
    main()
