"""Deciding which labels of a file are frames, and turning each arrow to lead from its target.

People draw some arrows backwards, and some projects draw all from the filler. So no single arrow
decides what a label is, and each arrow that is not read as it was drawn is reported.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ...util.diagnostics import Diagnostics, quote
from ..links import FILLER, UNCHECKED_PREFIX
from ..options import ReadOptions
from .spans import FRAME_LABELS, LabeledSpan, SpanGraph, SpanRelation

NAMING_FRAMES = "--frame-label names the labels that are frames"

_NO_FRAMES = {FILLER, ""}
# Fillers are shared between frames too, but seldom does this share of all arrows end at such.
_SHARE_AT_HUBS = 1 / 3


def mark_targets(graphs: list[SpanGraph], options: ReadOptions) -> None:
    """Set `is_frame` on the spans whose label is a frame, and turn the relations of a file."""
    named = {prefix + name for name in options.frame_labels for prefix in ("", UNCHECKED_PREFIX)}
    declared = set(named)
    for graph in graphs:
        listed = graph.keys.pop(FRAME_LABELS, None)
        declared.update(graph.frame_labels, map(str, listed) if isinstance(listed, list) else ())
    diagnostics = options.diagnostics
    if not declared:
        _turn_all_if_backwards(graphs, diagnostics)
    for graph in graphs:
        graph.relations += _directed(graph)
    labels = declared if named else declared | _inferred_frames(graphs, declared, diagnostics)
    for graph in graphs:
        for span in graph.spans:
            span.is_frame = span.label in labels and span.label not in _NO_FRAMES
        graph.relations = _from_targets(graph, bool(named), diagnostics)


def _roles_at(ends: Iterable[tuple[LabeledSpan, str]]) -> dict[LabeledSpan, set[str]]:
    roles = defaultdict(set)
    for span, role in ends:
        roles[span].add(role)
    return roles


def _hubs(ends: Iterable[tuple[LabeledSpan, str]]) -> set[LabeledSpan]:
    """Return the spans at which arrows of several roles meet."""
    return {span for span, roles in _roles_at(ends).items() if len(roles) > 1}


def _turn_all_if_backwards(graphs: list[SpanGraph], diagnostics: Diagnostics) -> None:
    """Turn a file's arrows if several roles meet at their ends, and not at their starts."""
    arrows = [arrow for graph in graphs for arrow in graph.relations]
    starts = _hubs((arrow.head, arrow.label) for arrow in arrows)
    ends = _hubs((arrow.child, arrow.label) for arrow in arrows)
    at_hubs = sum(arrow.child in ends for arrow in arrows)
    if len(ends) <= len(starts) or at_hubs <= _SHARE_AT_HUBS * len(arrows):
        return
    if len(ends) > max(1, 2 * len(starts)):
        kind = "Files whose arrows were all turned round, as they lead from fillers to targets"
        for graph in graphs:
            graph.relations = list(map(_turned, graph.relations))
    else:
        kind = "Files read as drawn, though their arrows may lead from fillers to targets"
    diagnostics.add(f"{kind} ({NAMING_FRAMES})", next(g.origin for g in graphs if g.relations))


def _turned(arrow: SpanRelation) -> SpanRelation:
    return SpanRelation(arrow.child, arrow.head, arrow.label)


def _directed(graph: SpanGraph) -> list[SpanRelation]:
    """Return the two-way arrows, each from the end that looks more like a target."""
    arrows = graph.relations + graph.two_way if graph.two_way else []
    roles = _roles_at((span, arrow.label) for arrow in arrows for span in arrow[:2])

    def rank(span: LabeledSpan, role: str) -> tuple[int, bool]:
        return len(roles[span]), span.label != role

    graph.two_way = [
        _turned(arrow) if rank(arrow.child, arrow.label) > rank(arrow.head, arrow.label) else arrow
        for arrow in graph.two_way
    ]
    return graph.two_way


def _inferred_frames(
    graphs: list[SpanGraph], declared: set[str], diagnostics: Diagnostics
) -> set[str]:
    """Return the other labels that are frames: an arrow starts at most of their spans with any."""

    def is_declared(span: LabeledSpan) -> bool:
        return any(own.label in declared for own in (span, *span.twins))

    votes: list[tuple[SpanRelation, str]] = []
    for graph in graphs:
        for arrow in graph.relations:
            is_backwards = is_declared(arrow.child) > is_declared(arrow.head) or (
                arrow.head.label == FILLER != arrow.child.label
            )
            votes.append((_turned(arrow) if is_backwards else arrow, graph.origin))
    heads = {arrow.head for arrow, _ in votes}
    balance = Counter[str]()
    for span in heads | {arrow.child for arrow, _ in votes}:
        for own in () if is_declared(span) else (span, *span.twins):
            balance[own.label] += 1 if span in heads else -1
    frames = {label for label, count in balance.items() if count > 0} - _NO_FRAMES
    # A frame of other events looks just like a filler whose arrows are all backwards.
    to_frames, origins = Counter[str](), dict[str, str]()
    for (head, child, _), origin in votes:
        if head.label in frames:
            to_frames[head.label] += 1 if child.label in frames - {head.label} else -1
            origins.setdefault(head.label, head.origin or origin)
    for label in (label for label, count in to_frames.items() if count > 0):
        kind = f"Labels read as frames, though their arrows lead to other frames ({NAMING_FRAMES})"
        diagnostics.add(kind, origins[label], label)
    return frames


def _from_targets(graph: SpanGraph, is_named: bool, diagnostics: Diagnostics) -> list[SpanRelation]:
    """Return a task's arrows as they are to be read. With `is_named`, no other label is a frame."""

    def frames_at(span: LabeledSpan) -> list[LabeledSpan]:
        return [own for own in (span, *span.twins) if own.is_frame]

    def report(kind: str, arrow: SpanRelation) -> None:
        head, child = (f"{s.label} {quote(graph.text[slice(*s.offsets)])}" for s in arrow[:2])
        detail = f"{arrow.label} from {head} to {child}"
        diagnostics.add(kind, arrow.child.origin or graph.origin, detail)

    drawn, two_way, arrows = set(graph.relations), set(graph.two_way), []
    for arrow in graph.relations:
        is_backwards = not frames_at(arrow.head) and bool(
            frames_at(arrow.child) or arrow.head.label == FILLER != arrow.child.label
        )
        read = _turned(arrow) if is_backwards else arrow
        heads = frames_at(read.head)
        if not heads and is_named:
            report("Arrows not read, as neither end has a label of --frame-label", arrow)
            continue
        if arrow in two_way:
            report("Two-way arrows, read in this direction", read)
        elif is_backwards:
            report("Arrows turned round, as they lead from a filler to a target", arrow)
        if not heads and read.head.label not in _NO_FRAMES:
            kind = f"Arrows that make a target of a span with a filler's label ({NAMING_FRAMES})"
            report(kind, read)
        if not (is_backwards and read in drawn):
            fillers = [own for own in (read.child, *read.child.twins) if not own.is_frame]
            child = fillers[0] if fillers else read.child
            arrows += [SpanRelation(head, child, read.label) for head in heads or [read.head]]
    return arrows
