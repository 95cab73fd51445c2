"""The Python file that --code names, which each process that works for a command must import."""

import sys
from pathlib import Path
from types import ModuleType

from .errors import SemisrlError

# As spaCy's own commands call it
_NAME = "python_code"


def import_code(path: Path) -> None:
    """Import a user's file as a module that pickle can refer to."""
    from spacy.util import import_file

    if not path.is_file() or path.suffix != ".py":
        raise SemisrlError(f"{path}: --code needs a Python file")
    sys.modules[_NAME] = import_file(_NAME, path.resolve())


def code_module() -> ModuleType | None:
    """Return the module that `import_code` has imported, if any."""
    return sys.modules.get(_NAME)
