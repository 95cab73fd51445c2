"""The table of transforms, and applying several in turn."""

from collections.abc import Callable, Iterable
from inspect import signature
from typing import NamedTuple, TypeVar

from ...errors import SemisrlError, check_choice, located
from ..scheme import Scheme
from ..tree import Tree, check_tree

Transform = Callable[..., Tree | None]
Registered = TypeVar("Registered", bound=Transform)


class _Entry(NamedTuple):
    function: Transform
    undo: str | None


_TRANSFORMS: dict[str, _Entry] = {}


def register_transform(name: str, *, undo: str | None = None) -> Callable[[Registered], Registered]:
    """Name a function of a tree and a scheme, which changes the tree or returns another.

    A third parameter gets the number in ``name:2``. `undo` is for a transform that only serves the
    grammar: it names the one that takes it back, which is applied before parses are scored.
    """
    if not name or set(name) & set(",: "):
        raise SemisrlError(f"{name!r} is no name for a transform: it has a comma, colon or space")

    def register(function: Registered) -> Registered:
        if name in _TRANSFORMS and _is_built_in(_TRANSFORMS[name].function):
            raise SemisrlError(f"a transform called {name!r} is built in; choose another name")
        _TRANSFORMS[name] = _Entry(function, undo)
        return function

    return register


def _is_built_in(function: Transform) -> bool:
    return getattr(function, "__module__", "").startswith(f"{__package__}.")


class Chain:
    """Transforms in order, from a list of names or from names joined by commas."""

    def __init__(self, names: str | Iterable[str] = ()) -> None:
        listed = ",".join([names] if isinstance(names, str) else names).split(",")
        self.names = [name.strip() for name in listed if name.strip()]
        self._steps = [_step(name) for name in self.names]

    def __call__(self, tree: Tree, scheme: Scheme) -> Tree:
        """The transformed tree. The one that is given is used up."""
        for name, (entry, numbers) in zip(self.names, self._steps, strict=True):
            with located(f"{tree.origin}: {name}"):
                if _is_built_in(entry.function):
                    entry.function(tree, scheme, *numbers)
                    continue
                origin, tree = tree.origin, entry.function(tree, scheme, *numbers) or tree
                if not isinstance(tree, Tree):
                    raise SemisrlError(f"a transform returns a Tree or None, not {tree!r}")
                tree.origin = tree.origin or origin
                check_tree(tree)
                tree.tidy()
        return tree

    def split(self) -> tuple["Chain", "Chain", "Chain"]:
        """Those that change the annotation, those that serve the grammar, and what undoes these."""
        undos = [entry.undo for entry, _ in self._steps]
        named = list(zip(self.names, undos, strict=True))
        return (
            Chain(name for name, undo in named if not undo),
            Chain(name for name, undo in named if undo),
            Chain(dict.fromkeys(filter(None, reversed(undos)))),
        )


def _step(spelled: str) -> tuple[_Entry, list[int]]:
    name, colon, number = spelled.partition(":")
    check_choice("a transform", name, sorted(_TRANSFORMS))
    entry = _TRANSFORMS[name]
    if colon and len(signature(entry.function).parameters) < 3:
        raise SemisrlError(f"the transform {name} takes no number, and is given {number!r}")
    if colon and not (number.isdecimal() and len(number) < 4):
        raise SemisrlError(f"{spelled}: a whole number from 0 to 999 must follow the colon")
    return entry, [int(number)] if colon else []
