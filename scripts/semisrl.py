"""The command `semisrl`, as project.yml runs it.

A path there is in quotes, since it may have spaces. On Windows, Weasel leaves them on the argument.
No path on Windows has a double quote of its own, so a pair around an argument is taken off.
"""

import sys

from spacy_semisrl.cli import main


def unquoted(argument: str) -> str:
    return argument[1:-1] if argument[1:] and argument[0] == argument[-1] == '"' else argument


if __name__ == "__main__":
    sys.argv[1:] = map(unquoted, sys.argv[1:])
    main()
