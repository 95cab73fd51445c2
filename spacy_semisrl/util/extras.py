"""Naming the extra to install, before an import of its libraries fails."""

from importlib.util import find_spec

from .errors import SemisrlError


def require_extra(extra: str, *libraries: str) -> None:
    """Raise an error unless these libraries are installed, which an extra of ours brings."""
    if missing := [name for name in libraries if not find_spec(name)]:
        raise SemisrlError(
            f"this needs {' and '.join(missing)}, which spacy-semisrl[{extra}] brings: "
            f"run pip install '.[{extra}]' in the checkout"
        )
