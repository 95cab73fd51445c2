"""The registry of tree transforms, and chains that apply several in order."""

from collections.abc import Callable, Iterable
from inspect import signature
from typing import NamedTuple, TypeVar

from ...errors import SemisrlError, check_choice, located
from ..scheme import Scheme
from ..tree import Tree, check_tree

Transform = Callable[..., Tree | None]
Registered = TypeVar("Registered", bound=Transform)


class _RegisteredTransform(NamedTuple):
    """A transform's function, and the name of its inverse if it is a grammar annotation."""

    function: Transform
    undo: str | None


_TRANSFORMS: dict[str, _RegisteredTransform] = {}


def register_transform(name: str, *, undo: str | None = None) -> Callable[[Registered], Registered]:
    """Register a tree transform, so that `--apply` and configs can name it.

    Use this as a decorator on a function that takes a Tree and a Scheme, and either changes the
    tree in place or returns a new one. If the function has a third parameter, it receives the
    number in ``name:2``.

    Args:
        name: The transform's name, without commas, colons or spaces. It must not be the name of a
            built-in transform.
        undo: The name of the inverse transform, if this one only annotates the grammar, as
            `markovize` does. The inverse is applied to the parses before they are scored.

    Returns:
        A decorator that registers the function and returns it unchanged.
    """
    if not name or set(name) & set(",: "):
        raise SemisrlError(
            f"a transform's name must not be empty or have a comma, colon or space: {name!r}"
        )

    def register(function: Registered) -> Registered:
        if name in _TRANSFORMS and _is_built_in(_TRANSFORMS[name].function):
            raise SemisrlError(f"a transform called {name!r} is built in; choose another name")
        _TRANSFORMS[name] = _RegisteredTransform(function, undo)
        return function

    return register


def _is_built_in(function: Transform) -> bool:
    return getattr(function, "__module__", "").startswith(f"{__package__}.")


class TransformChain:
    """A sequence of transforms, given as a list of names or as names joined by commas."""

    def __init__(self, names: str | Iterable[str] = ()) -> None:
        listed = ",".join([names] if isinstance(names, str) else names).split(",")
        self.names = [name.strip() for name in listed if name.strip()]
        self._steps = [_parse_step(name) for name in self.names]

    def __call__(self, tree: Tree, scheme: Scheme) -> Tree:
        """Apply the transforms in order and return the result. `tree` may be changed in place."""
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

    def split(self) -> tuple["TransformChain", "TransformChain", "TransformChain"]:
        """Split the chain into scheme changes, grammar annotations and the annotations' inverses.

        A grammar annotation, such as `markovize`, is a transform that was registered with `undo`.
        """
        undos = [entry.undo for entry, _ in self._steps]
        named = list(zip(self.names, undos, strict=True))
        return (
            TransformChain(name for name, undo in named if not undo),
            TransformChain(name for name, undo in named if undo),
            TransformChain(dict.fromkeys(filter(None, reversed(undos)))),
        )


def _parse_step(step: str) -> tuple[_RegisteredTransform, list[int]]:
    """Look up a step such as "markovize:2", and return the transform and its arguments."""
    name, colon, number = step.partition(":")
    check_choice("a transform", name, sorted(_TRANSFORMS))
    entry = _TRANSFORMS[name]
    if colon and len(signature(entry.function).parameters) < 3:
        raise SemisrlError(f"the transform {name} takes no number, and is given {number!r}")
    if colon and not (number.isdecimal() and len(number) < 4):
        raise SemisrlError(f"{step}: a whole number from 0 to 999 must follow the colon")
    return entry, [int(number)] if colon else []
