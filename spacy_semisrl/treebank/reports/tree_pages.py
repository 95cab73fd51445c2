"""The pages of `treebank view`: trees alone, parses beside their gold trees, and two parses."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...reports.pages import write_page
from ...util.diagnostics import counted
from ..analysis.error_types import errors_of
from ..analysis.shared import SharedBrackets
from ..drawing import WRONG_FUNCTION, draw
from ..node import Node
from ..pairing import ParsedTreebank, ScoredParse
from ..parameters import EvalbParameters
from ..parseval import Bracket, bracket_nodes
from ..patterns.matching import NodePattern
from ..scheme import Scheme
from ..tree import Tree


class TreeFigure(NamedTuple):
    """A tree as SVG, with its caption and a remark after that."""

    caption: str
    svg: str
    remark: str = ""


class DrawnSentence(NamedTuple):
    """A sentence on the page. Each of `groups` has figures whose words line up."""

    number: int
    tree: Tree
    remark: str
    groups: list[list[TreeFigure]]


class PageSection(NamedTuple):
    """Sentences under a heading."""

    heading: str
    sentences: list[DrawnSentence]


def write_trees_page(
    path: Path, trees: Iterable[Tree], scheme: Scheme, pattern: NodePattern | None, limit: int
) -> None:
    """Draw the first trees, or the first that have a match, which is marked."""

    def selected() -> Iterator[tuple[int, Tree, dict[Node, str]]]:
        for number, tree in enumerate(trees, 1):
            matches = pattern.matches_in(tree, scheme) if pattern else []
            if matches or not pattern:
                yield number, tree, {match.node: "match" for match in matches}

    chosen = selected()
    sentences = [
        DrawnSentence(number, tree, "", [[TreeFigure("", draw(tree.root, marks))]])
        for number, tree, marks in islice(chosen, limit)
    ]
    total = len(sentences) + sum(1 for _ in chosen)
    summary = counted(total, "tree") + (" with a match." if pattern else ".")
    if total > len(sentences):
        summary += f" The first {len(sentences):,} are drawn."
    _write(path, "Trees", summary, [PageSection("", sentences)], ["match"] if pattern else [])


def write_parses_page(
    path: Path, pairs: ParsedTreebank, pattern: NodePattern | None, error: str | None, limit: int
) -> None:
    """Draw the parses that have the most wrong brackets, each beside its gold tree."""
    drawer, counts = _ParseDrawer(pairs.scheme, pairs.parameters, pattern, error), Counter[str]()

    def selected() -> Iterator[ScoredParse]:
        for (parse,) in pairs:
            if drawer.is_selected([parse]):
                counts.update(all=1, wrong=bool(parse.counts.wrong))
                yield parse

    worst = heapq.nlargest(limit, selected(), key=lambda parse: drawer.cost(parse, error))
    sentences = [
        DrawnSentence(parse.number, parse.gold, "", [drawer.figures(parse, "gold", "parse")])
        for parse in worst
    ]
    summary = (
        f"Of {counted(counts['all'], 'sentence')}{drawer.selection}, {counts['wrong']:,} have "
        f"wrong brackets. {len(worst):,} are drawn, those with the most first."
    )
    _write(path, "Parses and their gold trees", summary, [PageSection("", sentences)], _ERROR_MARKS)


def write_changes_page(
    path: Path,
    pairs: Iterable[Sequence[ScoredParse]],
    names: tuple[str, str],
    scheme: Scheme,
    parameters: EvalbParameters,
    pattern: NodePattern | None,
    error: str | None,
    limit: int,
    *,
    with_functions: bool = False,
) -> None:
    """Draw the sentences that the first of two parses wins and loses most, half the limit each.

    If the two have the same gold tree, the one with fewer wrong brackets wins. If they are of two
    variants, it is the one that finds more of the gold brackets that both have.
    """
    drawer, half = _ParseDrawer(scheme, parameters, pattern, error), (limit + 1) // 2
    counts = Counter[int]()
    # For each direction, a heap of the largest changes so far
    largest: dict[int, list[tuple[int, int, str, Sequence[ScoredParse]]]] = {1: [], -1: []}
    for pair in filter(drawer.is_selected, pairs):
        gain, remark = _gain(pair[0], pair[1], with_functions)
        direction = (gain > 0) - (gain < 0)
        counts[direction] += 1
        if direction:
            heapq.heappush(largest[direction], (abs(gain), -pair[0].number, remark, pair))
            if len(largest[direction]) > half:
                heapq.heappop(largest[direction])
    sections = [
        PageSection(
            f"{names[0]} {verb} most",
            [
                DrawnSentence(pair[0].number, pair[0].gold, remark, drawer.groups(pair, names))
                for _, _, remark, pair in sorted(largest[direction], reverse=True)
            ],
        )
        for direction, verb in ((1, "wins"), (-1, "loses"))
    ]
    summary = (
        f"Of {counted(counts.total(), 'sentence')}{drawer.selection}, {names[0]} wins "
        f"{counts[1]:,} and loses {counts[-1]:,}."
    )
    _write(path, f"{names[0]} against {names[1]}", summary, sections, _ERROR_MARKS)


def _gain(one: ScoredParse, other: ScoredParse, with_functions: bool) -> tuple[int, str]:
    """Return by how many brackets one parse is better than the other, and that in words."""
    if one.gold is other.gold:
        wrong = one.counts.wrong, other.counts.wrong
        return wrong[1] - wrong[0], f"{counted(wrong[0], 'wrong bracket')} against {wrong[1]:,}"
    shared = SharedBrackets(one.counts, other.counts)
    found = shared.matched(0, with_functions), shared.matched(1, with_functions)
    remark = (
        f"{found[0]:,} of {counted(shared.count, 'shared bracket')} found, against {found[1]:,}"
    )
    return found[0] - found[1], remark


class _ParseDrawer:
    """Selects parses by a pattern and a type of error, and draws them with their errors marked."""

    def __init__(
        self,
        scheme: Scheme,
        parameters: EvalbParameters,
        pattern: NodePattern | None,
        error: str | None,
    ) -> None:
        self._scheme, self._parameters = scheme, parameters
        self._pattern, self._error = pattern, error
        conditions = ["a match"] if pattern else []
        if error:
            conditions.append(f"an error of the type {error}")
        self.selection = f" with {' and '.join(conditions)}" if conditions else ""

    def is_selected(self, parses: Sequence[ScoredParse]) -> bool:
        """Return whether a sentence has the match and the error that were asked for."""
        if self._pattern and not self._pattern.matches_in(parses[0].gold, self._scheme):
            return False
        return not self._error or any(self.cost(parse, self._error) for parse in parses)

    def cost(self, parse: ScoredParse, error_type: str | None) -> int:
        """Return the number of wrong brackets of a parse, or of those of one type of error."""
        if not error_type:
            return parse.counts.wrong
        errors = errors_of(parse.counts, self._scheme, self._parameters)
        return sum(error.brackets for error in errors if error.type == error_type)

    def groups(self, pair: Sequence[ScoredParse], names: Sequence[str]) -> list[list[TreeFigure]]:
        """Return the figures of two parses of a sentence, each with its gold tree."""
        return [
            self.figures(parse, f"{name}: gold", f"{name}: parse")
            for parse, name in zip(pair, names, strict=True)
        ]

    def figures(self, parse: ScoredParse, gold_caption: str, caption: str) -> list[TreeFigure]:
        """Return the figures of a gold tree and its parse."""
        gold, parsed = bracket_nodes(parse.gold, parse.parsed, self._parameters)
        missing, extra = self._marks(gold, parsed)
        errors = Counter(e.type for e in errors_of(parse.counts, self._scheme, self._parameters))
        remark = counted(parse.counts.wrong, "wrong bracket")
        if errors:
            listed = (f"{kind} ({n})" if n > 1 else kind for kind, n in errors.most_common())
            remark += f": {', '.join(listed)}"
        gold_root, root = parse.gold.root, parse.parsed.root if parse.parsed.words() else None
        return [
            TreeFigure(gold_caption, draw(gold_root, missing, root)),
            TreeFigure(caption, draw(root, extra, gold_root) if root else "", remark),
        ]

    def _marks(
        self, gold: dict[Node, Bracket], parsed: dict[Node, Bracket]
    ) -> tuple[dict[Node, str], dict[Node, str]]:
        """Return the marks of the phrases that have no counterpart, in gold and in the parse."""
        missing, extra = {}, dict.fromkeys(parsed, "extra")
        has_functions = any(bracket.function for bracket in parsed.values())
        unused: dict[int, list[Node]] = {}
        for node, bracket in parsed.items():
            unused.setdefault(bracket.span, []).append(node)
        for node, bracket in gold.items():
            for other in unused.get(bracket.span, ()):
                if self._parameters.are_same_category(node.label, other.label):
                    unused[bracket.span].remove(other)
                    is_wrong = has_functions and node.function != other.function
                    extra[other] = WRONG_FUNCTION if is_wrong else ""
                    break
            else:
                missing[node] = "missing"
        return missing, extra


_ERROR_MARKS = ["missing", "extra", WRONG_FUNCTION]


def _write(
    path: Path, title: str, summary: str, sections: list[PageSection], marks: list[str]
) -> None:
    template = Path(__file__).parent / "templates" / "trees.html"
    write_page(template, path, heading=title, summary=summary, sections=sections, marks=marks)
