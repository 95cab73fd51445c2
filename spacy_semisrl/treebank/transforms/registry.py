"""The registry of tree transforms, and chains that apply several in order."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from inspect import signature
from typing import NamedTuple, TypeVar

from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError, check_choice
from ..scheme import Scheme
from ..tree import NoWordsLeftError, Tree
from ..validation import check_tree, leave_out


class _Outcome(Enum):
    DROP = "drop"


# A transform returns this to leave the tree out.
DROP = _Outcome.DROP

Transform = Callable[..., Tree | Iterator[Tree] | _Outcome | None]
Registered = TypeVar("Registered", bound=Transform)


class ChainError(SemisrlError):
    """Raised by a transform that suits neither the scheme nor its place, whatever the tree."""


class _RegisteredTransform(NamedTuple):
    """A transform's function, and the name of its inverse if it is a grammar annotation."""

    function: Transform
    undo: str | None


_TRANSFORMS: dict[str, _RegisteredTransform] = {}


def register_transform(name: str, *, undo: str | None = None) -> Callable[[Registered], Registered]:
    """Register a tree transform, so that `--apply` and configs can name it.

    Use this as a decorator on a function that takes a Tree and a Scheme. It changes the tree in
    place, or returns a new one, or what `transform` makes of the tree, or `DROP` to leave the tree
    out. If it deletes words, the others are numbered anew. If the function has a third parameter,
    it receives the number in ``name:2``.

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


def _run_users_transform(
    function: Transform, tree: Tree, scheme: Scheme, *numbers: int
) -> Tree | None:
    """Return the valid tree that a user's transform gives, or None if it drops the tree."""
    result = function(tree, scheme, *numbers)
    if isinstance(result, Iterator):
        if len(trees := list(result)) > 1:
            raise SemisrlError(f"a transform returns one tree, not {len(trees):,}")
        result = trees[0] if trees else DROP
    if result is DROP:
        return None
    changed = result or tree
    if not isinstance(changed, Tree):
        raise SemisrlError(f"a transform returns a Tree, DROP or None, not {changed!r}")
    changed.origin = changed.origin or tree.origin
    check_tree(changed, allow_deletions=True)
    changed.close_gaps()
    return changed


class TransformChain:
    """A sequence of transforms, given as a list of names or as names joined by commas."""

    def __init__(self, names: str | Iterable[str] = ()) -> None:
        listed = ",".join([names] if isinstance(names, str) else names).split(",")
        self.names = [name.strip() for name in listed if name.strip()]
        self._steps = [_parse_step(name) for name in self.names]
        self.is_built_in = all(_is_built_in(entry.function) for entry, _ in self._steps)

    def __call__(self, tree: Tree, scheme: Scheme) -> Tree | None:
        """Apply the transforms in order, and return the result, or None if one drops the tree.

        `tree` may be changed in place.
        """
        is_tidy = True
        for name, (entry, numbers) in zip(self.names, self._steps, strict=True):
            try:
                if _is_built_in(entry.function):
                    entry.function(tree, scheme, *numbers)
                    is_tidy = False
                    continue
                tree.tidy()
                if not (result := _run_users_transform(entry.function, tree, scheme, *numbers)):
                    return None
                tree, is_tidy = result, True
            except NoWordsLeftError:
                return None
            except SemisrlError as error:
                kind = ChainError if isinstance(error, ChainError) else SemisrlError
                raise kind(f"{tree.origin}: {name}: {error}") from None
        if not is_tidy:
            tree.tidy()
        return tree

    def apply_to_all(
        self, trees: Iterable[Tree | None], scheme: Scheme, skip_invalid: bool = False
    ) -> Iterator[Tree | None]:
        """Yield each tree transformed, or None where it is left out, and then list those.

        `skip_invalid` leaves out a tree that a transform refuses.
        """
        diagnostics = Diagnostics()
        for tree in trees:
            result = None
            try:
                if tree and not (result := self(tree, scheme)):
                    diagnostics.add("Trees that a transform has dropped", tree.origin)
            except ChainError:
                raise
            except SemisrlError as error:
                leave_out(error, skip_invalid, diagnostics)
            yield result
        diagnostics.report()

    def undo_in(self, parse: Tree, scheme: Scheme) -> Tree:
        """Apply a chain of inverse transforms to a parse, which they must not drop."""
        if not (result := self(parse, scheme)):
            raise SemisrlError(f"{parse.origin}: {', '.join(self.names)} must not drop a parse")
        return result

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
