"""Lazy imports of a package's public names."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def on_first_use(package: str, module_of: Mapping[str, str]) -> Callable[[str], Any]:
    """Return a module ``__getattr__`` for `package` that imports each name when it is accessed.

    `module_of` maps each name to its module, relative to ``spacy_semisrl``.
    """

    def attribute(name: str) -> Any:
        if name not in module_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"..{module_of[name]}", __package__), name)

    return attribute
