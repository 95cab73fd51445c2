"""The pages of `treebank view`: trees alone, parses beside their gold trees, and two parses."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ...reports.pages import write_page
from ...util.diagnostics import counted
from ..analysis.error_types import errors_of
from ..analysis.shared import SharedBrackets
from ..drawing import WRONG_FUNCTION, draw
from ..node import Node
from ..pairing import ParsedTreebank, ScoredParse
from ..parseval import Bracket, bracket_nodes, matching_nodes
from ..patterns.matching import NodePattern
from ..scheme import Scheme
from ..tree import Tree

_ERROR_MARKS = ["missing", "extra", WRONG_FUNCTION]
# The size of a change, the sentence's number negated, the change in words, and the two parses
_Change = tuple[int, int, str, Sequence[ScoredParse]]


class Selection(NamedTuple):
    """Which sentences are drawn: up to `limit` of those with a match and an error of a type."""

    limit: int
    pattern: NodePattern | None = None
    error: str | None = None

    def description(self) -> str:
        """Return the conditions as words to follow "sentences", or "" if there are none."""
        conditions = ["a match"] if self.pattern else []
        if self.error:
            conditions.append(f"an error of the type {self.error}")
        return f" with {' and '.join(conditions)}" if conditions else ""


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
    path: Path, trees: Iterable[Tree], scheme: Scheme, selection: Selection
) -> None:
    """Draw the first trees, or the first that have a match, which is marked."""
    pattern = selection.pattern

    def selected() -> Iterator[tuple[int, Tree, dict[Node, str]]]:
        for number, tree in enumerate(trees, 1):
            matches = pattern.matches_in(tree, scheme) if pattern else []
            if matches or not pattern:
                yield number, tree, {match.node: "match" for match in matches}

    chosen = selected()
    sentences = [
        DrawnSentence(number, tree, "", [[TreeFigure("", draw(tree.root, marks))]])
        for number, tree, marks in islice(chosen, selection.limit)
    ]
    total = len(sentences) + sum(1 for _ in chosen)
    summary = counted(total, "tree") + (" with a match." if pattern else ".")
    if total > len(sentences):
        summary += f" The first {len(sentences):,} are drawn."
    _write(path, "Trees", summary, [PageSection("", sentences)], ["match"] if pattern else [])


def write_parses_page(path: Path, pairs: ParsedTreebank, selection: Selection) -> None:
    """Draw the parses that have the most wrong brackets, each beside its gold tree."""
    drawer, counts = _ParseDrawer(pairs, selection), Counter[str]()

    def selected() -> Iterator[ScoredParse]:
        for (parse,) in pairs:
            if drawer.is_selected([parse]):
                counts.update(all=1, wrong=bool(parse.counts.wrong))
                yield parse

    worst = heapq.nlargest(selection.limit, selected(), key=drawer.cost)
    sentences = [
        DrawnSentence(parse.number, parse.gold, "", [drawer.figures(parse, "gold", "parse")])
        for parse in worst
    ]
    summary = (
        f"Of {counted(counts['all'], 'sentence')}{selection.description()}, {counts['wrong']:,} "
        f"have wrong brackets. {len(worst):,} are drawn, those with the most first."
    )
    _write(path, "Parses and their gold trees", summary, [PageSection("", sentences)], _ERROR_MARKS)


def write_changes_page(
    path: Path,
    treebanks: Sequence[ParsedTreebank],
    names: tuple[str, str],
    selection: Selection,
    *,
    with_functions: bool = False,
    report: str = "",
) -> None:
    """Draw the sentences that the first of two parses wins and loses most, half the limit each.

    If they are of one treebank, the one with fewer wrong brackets wins. If they are of two, which
    are variants, it is the one that finds more of the gold brackets that both have. `report` is
    the address of the page that links to this one.
    """
    drawer, half = _ParseDrawer(treebanks[0], selection), (selection.limit + 1) // 2
    pairs = (list(chain.from_iterable(parses)) for parses in zip(*treebanks, strict=False))
    # Both by the direction of the change, and by whether the loser has no parse at all
    counts = Counter[tuple[int, bool]]()
    largest: dict[tuple[int, bool], list[_Change]] = defaultdict(list)
    for pair in filter(drawer.is_selected, pairs):
        gain, remark = _gain(pair[0], pair[1], with_functions)
        kind = (gain > 0) - (gain < 0), pair[gain > 0].counts.is_failed
        counts[kind] += 1
        if gain:
            heapq.heappush(largest[kind], (abs(gain), -pair[0].number, remark, pair))
            if len(largest[kind]) > half:
                heapq.heappop(largest[kind])

    def section(what: str, kind: tuple[int, bool], limit: int) -> PageSection:
        sentences = [
            DrawnSentence(pair[0].number, pair[0].gold, remark, drawer.groups(pair, names))
            for _, _, remark, pair in sorted(largest[kind], reverse=True)[:limit]
        ]
        drawn = f", {len(sentences):,} drawn" if len(sentences) < counts[kind] else ""
        return PageSection(f"{names[0]} {what} ({counts[kind]:,}{drawn})", sentences)

    sections = []
    for direction, verb, loser in (1, "wins", names[1]), (-1, "loses", "it"):
        # A missing parse is always the largest change, but shows little, so these get fewer places.
        unparsed = min(counts[direction, True], max(half // 4, half - counts[direction, False]))
        sections.append(
            section(f"{verb}, parse against parse", (direction, False), half - unparsed)
        )
        if counts[direction, True]:
            sections.append(
                section(f"{verb}, as {loser} has no parse", (direction, True), unparsed)
            )
    won, lost = (counts[direction, False] + counts[direction, True] for direction in (1, -1))
    summary = (
        f"Of {counted(counts.total(), 'sentence')}{selection.description()}, {names[0]} wins "
        f"{won:,} and loses {lost:,}. Where both have a parse, it wins {counts[1, False]:,} "
        f"and loses {counts[-1, False]:,}."
    )
    _write(path, f"{names[0]} against {names[1]}", summary, sections, _ERROR_MARKS, report)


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

    def __init__(self, treebank: ParsedTreebank, selection: Selection) -> None:
        self._scheme, self._parameters = treebank.scheme, treebank.parameters
        self._pattern, self._error = selection.pattern, selection.error

    def is_selected(self, parses: Sequence[ScoredParse]) -> bool:
        """Return whether a sentence has the match and the error that were asked for."""
        if self._pattern and not self._pattern.matches_in(parses[0].gold, self._scheme):
            return False
        return not self._error or any(map(self.cost, parses))

    def cost(self, parse: ScoredParse) -> int:
        """Return the number of wrong brackets of a parse, or of those of the selected error."""
        if not self._error:
            return parse.counts.wrong
        errors = errors_of(parse.counts, self._scheme, self._parameters)
        return sum(error.brackets for error in errors if error.type == self._error)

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
        matches = matching_nodes(gold, parsed, self._parameters)
        missing = {node: "missing" for node in gold if node not in matches}
        extra = dict.fromkeys(parsed, "extra")
        has_functions = any(node.function for node in parsed)
        for node, other in matches.items():
            is_wrong = has_functions and node.function != other.function
            extra[other] = WRONG_FUNCTION if is_wrong else ""
        return missing, extra


def _write(
    path: Path,
    title: str,
    summary: str,
    sections: list[PageSection],
    marks: list[str],
    report: str = "",
) -> None:
    template = Path(__file__).parent / "templates" / "trees.html"
    write_page(
        template,
        path,
        heading=title,
        summary=summary,
        sections=sections,
        marks=marks,
        report=report,
    )
