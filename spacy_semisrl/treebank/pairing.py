"""Pairing gold trees with their parses by order, when some trees may have been left out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..files import Pathish, existing
from ..util.diagnostics import Diagnostics, counted
from ..util.errors import SemisrlError
from .corpus import TreebankReader
from .formats.registry import TreeSource
from .parameters import EvalbParameters, default_parameters, read_parameters
from .parseval import SentenceCounts, count_brackets
from .parsing import without_empty_elements
from .scheme import SchemeChoice
from .transforms import TransformChain
from .tree import EMPTY_TAG, Tree
from .validation import leave_out


class ScoredParse(NamedTuple):
    """A parse with its gold tree and its counts. `number` is the gold tree's place, from 1."""

    number: int
    gold: Tree
    parsed: Tree
    counts: SentenceCounts


class ParsedTreebank:
    """Gold trees with one or two parses of each, to be iterated over once.

    The arguments are those of `score`, and `reports_labels` warns of labels that the scheme does
    not list. `left_out` counts the gold trees that were not paired.
    """

    def __init__(
        self,
        gold: TreeSource,
        parsed: TreeSource,
        against: TreeSource | None = None,
        *,
        params: Pathish | None = None,
        apply: str | Iterable[str] = (),
        scheme: SchemeChoice,
        encoding: str = "utf-8",
        parsed_encoding: str | None = None,
        skip_invalid: bool = False,
        reports_labels: bool = True,
    ) -> None:
        self.scheme_changes, _, _ = TransformChain(apply).split()
        from_file = None if params is None else read_parameters(existing(params))
        self.gold = TreebankReader(
            gold, scheme=scheme, encoding=encoding, skip_invalid=skip_invalid
        )
        if reports_labels and (self.scheme_changes.names or not from_file):
            self.gold.report_unknown_labels()
        self.scheme, self.left_out = self.gold.scheme, 0
        self.parameters = from_file or default_parameters(self.scheme)
        self._parses = [
            TreebankReader(
                source,
                scheme=self.scheme,
                encoding=parsed_encoding or encoding,
                skip_invalid=skip_invalid,
                allow_empty=True,
            )
            for source in (parsed, against)
            if source is not None
        ]

    def __iter__(self) -> Iterator[list[ScoredParse]]:
        """Yield the parses of each sentence that has a valid tree in every source."""
        diagnostics, number = Diagnostics(), 0
        cursors = [_ParseCursor(parses, self.parameters, diagnostics) for parses in self._parses]
        for number, gold in enumerate(self._gold_trees(), 1):
            found = [cursor.parse_of(gold, number) for cursor in cursors]
            if len(valid := list(filter(None, found))) == len(found):
                yield valid
            else:
                self.left_out += 1
        for cursor in cursors:
            cursor.check_end(number)
        diagnostics.report()
        if number and self.left_out == number:
            raise SemisrlError("no gold tree has a parse of the same words")

    def _gold_trees(self) -> Iterator[Tree | None]:
        """Yield the gold trees as `parse` would have prepared them, and None for those it omits."""
        trees = self.gold.with_gaps
        if not self.scheme_changes.names:
            return (tree if tree and _has_words(tree) else None for tree in trees)
        # Empty elements go first, as they affect which phrases are unary.
        trees = without_empty_elements(trees, self.scheme)
        return self.scheme_changes.apply_to_all(trees, self.scheme, self.gold.skip_invalid)


def _has_words(tree: Tree) -> bool:
    return any(node.word and node.label != EMPTY_TAG for node in tree.root.nodes())


class _ParseCursor:
    """Goes through one source of parses.

    A gold tree that was left out has a parse if another program parsed the sentences, and has none
    if `parse` left it out too. The words of the next parse tell which.
    """

    def __init__(
        self, parses: TreebankReader, parameters: EvalbParameters, diagnostics: Diagnostics
    ) -> None:
        self._parses, self._parameters, self._diagnostics = parses, parameters, diagnostics
        self._read = self._spare = 0

    def parse_of(self, gold: Tree | None, number: int) -> ScoredParse | None:
        """Return the parse of the next gold tree, or None if either is left out."""
        if gold is None:
            self._spare += 1
            return None
        for parsed in self._parses.with_gaps:
            self._read += 1
            try:
                if parsed:
                    counts = count_brackets(gold, parsed, self._parameters)
                    self._spare = 0
                    return ScoredParse(number, gold, parsed, counts)
            except SemisrlError as error:
                if not self._spare:
                    leave_out(error, self._parses.skip_invalid, self._diagnostics)
            if not self._spare:
                return None
            self._spare -= 1
        raise _no_counterpart(gold, "parses", self._read)

    def check_end(self, gold_trees: int) -> None:
        """Raise an error if parses remain after the last gold tree."""
        for index, parsed in enumerate(self._parses.with_gaps):
            if parsed and index >= self._spare:
                raise _no_counterpart(parsed, "gold trees", gold_trees)


def _no_counterpart(tree: Tree, ended: str, count: int) -> SemisrlError:
    return SemisrlError(
        f"{tree.origin}: this tree has no counterpart, "
        f"as the {ended} end after {counted(count, 'tree')}"
    )
