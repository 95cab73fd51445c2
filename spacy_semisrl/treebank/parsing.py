"""Getting trees ready for a parser, and the table of parsers."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from ..errors import SemisrlError, check_choice, located
from ..notes import Notes
from .parses import Parser
from .pcfg.parser import PCFG
from .scheme import Scheme
from .transforms.crossing import resolve_crossing
from .transforms.shape import remove_empty
from .tree import EMPTY_TAG, Tree


class Trainer(Protocol):
    def __call__(self, trees: Iterable[Tree], *, workers: int | None) -> Parser: ...


_PARSERS: dict[str, Trainer] = {"pcfg": PCFG}


def trainer(name: str) -> Trainer:
    check_choice("the parser", name, _PARSERS)
    return _PARSERS[name]


def check_workers(workers: int | None) -> None:
    if workers is not None and workers < 1:
        raise SemisrlError(f"workers is {workers}, but must be at least 1")


def without_empty(trees: Iterable[Tree], scheme: Scheme) -> Iterator[Tree]:
    """Empty elements would tell a parser what no text shows."""
    notes = Notes(shown=1)
    for tree in trees:
        if any(node.label == EMPTY_TAG for node in tree.root.walk()):
            notes.add("Trees from which empty elements were removed", tree.origin)
        with located(tree.origin):
            remove_empty(tree, scheme)
        yield tree
    notes.report()


def context_free(trees: Iterable[Tree], scheme: Scheme) -> Iterator[Tree]:
    notes = Notes(shown=1)
    for tree in trees:
        if tree.crosses():
            notes.add("Trees to which resolve_crossing was applied, as they cross", tree.origin)
            resolve_crossing(tree, scheme)
        yield tree
    notes.report()
