"""Converting labelled spans and their relations to frames, and back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...data.frames import NO_FRAME, UNNAMED
from ...data.records import FrameAnnotation, Offsets, Record
from ...util.diagnostics import Diagnostics, quote
from ...util.errors import SemisrlError
from ..documents import sorted_and_checked
from ..links import CONTINUED, FILLER, FURTHER_TARGET, Link, frame_from, links_of
from ..options import ReadOptions
from ..tokens import sentences_of, without_space
from .arrows import NAMING_FRAMES, mark_targets
from .offsets import OffsetUnit, fits, ranked_units
from .spans import LabeledSpan, SpanGraph, SpanRelation


def records_of(graphs: list[SpanGraph], unit: OffsetUnit, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each task of a file, whose offsets should count `unit`."""
    quoted = [(g.text, [(span.offsets, span.words) for span in g.spans]) for g in graphs]
    units, aligned = ranked_units(quoted, unit), []
    for graph in graphs:
        with options.skippable():
            if (found := _align_offsets(graph, units)) is not unit:
                options.diagnostics.add(
                    f"Records whose offsets were read as {found.value}, to fit their words",
                    graph.origin,
                )
            aligned.append(graph)
    mark_targets(aligned, options)
    for graph in aligned:
        with options.skippable():
            frames = list(frames_of(graph, options.diagnostics))
            is_complete = options.is_complete(graph.origin, is_annotated=graph.is_annotated)
            record = Record(graph.text, frames, is_complete, graph.keys, origin=graph.origin)
            sentences = sentences_of(record) if frames else []
            yield sorted_and_checked(record, sentences, options.diagnostics)


def _align_offsets(graph: SpanGraph, units: list[OffsetUnit]) -> OffsetUnit:
    """Convert a task's offsets to characters from the first unit that fits, and return that."""
    misfits = []
    for unit in units:
        moved = unit.to_characters(graph.text, [span.offsets for span in graph.spans])
        pairs = list(zip(graph.spans, moved, strict=True))
        wrong = [(span, at) for span, at in pairs if not fits(graph.text, at, span.words)]
        if not wrong:
            for span, offsets in pairs:
                span.offsets = without_space(graph.text, offsets) or offsets
            return unit
        misfits.append(wrong[0])
    span, (start, end) = misfits[0]
    if span.words and 0 <= start < end:
        cause = f"have the words {quote(graph.text[start:end])}, not {quote(span.words)}"
    else:
        cause = f"are out of range for a text of {len(graph.text):,} characters"
    raise SemisrlError(f"{graph.origin}: the offsets {list(span.offsets)} of {span.label} {cause}")


def frames_of(graph: SpanGraph, diagnostics: Diagnostics) -> Iterator[FrameAnnotation]:
    """Yield a task's frames after `mark_targets`, and warn about spans that are part of none."""
    outgoing: dict[LabeledSpan, list[SpanRelation]] = defaultdict(list)
    for relation in graph.relations:
        outgoing[relation.head].append(relation)
    targets = {s for s in graph.spans if s in outgoing or s.is_frame}
    fillers = {relation.child for relation in graph.relations}

    def link(relation: SpanRelation) -> Link:
        child = relation.child
        typed = {} if child.label in (FILLER, "") else {"type": child.label}
        return relation.label, child.offsets, {"event": True} if child in targets else typed

    for span in graph.spans:
        if span in targets:
            name = UNNAMED if span.label == FILLER else span.label
            links = _pieces_after_roles(list(map(link, outgoing[span])))
            frame = frame_from(name, span.offsets, links, span.origin or graph.origin)
            frame.keys |= span.keys
            if graph.is_unchecked:
                frame.details["unchecked"] = True
            yield frame
        elif span not in fillers:
            diagnostics.add(
                f"Spans not read, as they have no relation ({NAMING_FRAMES})",
                span.origin or graph.origin,
                f"{span.label} {quote(graph.text[slice(*span.offsets)])}",
            )


def _pieces_after_roles(links: list[Link]) -> list[Link]:
    """Move each further piece that was drawn before any role of its name to the end."""
    placed, early, seen = list[Link](), list[Link](), set[str]()
    for link in links:
        is_early = link[0].startswith(CONTINUED) and link[0][len(CONTINUED) :] not in seen
        (early if is_early and link[0] != FURTHER_TARGET else placed).append(link)
        seen.add(link[0])
    return placed + early


def graph_of(record: Record, *, shares_targets: bool = False) -> SpanGraph:
    """Return a record's frames as spans and relations.

    A filler that is an event is the span of that frame. With `shares_targets`, any filler is that
    has the same words, for a tool that cannot have two spans there.
    """
    graph = SpanGraph(record.text, keys=dict(record.keys), origin=record.origin)

    def trimmed(piece: Offsets) -> Offsets:
        return without_space(record.text, piece) or piece

    graph.spans = [
        LabeledSpan(trimmed(frame.target[0]), frame.frame or NO_FRAME, is_frame=True)
        for frame in record.frames
    ]
    targets = {span.offsets: span for span in graph.spans}
    fillers: dict[tuple[Offsets, str], LabeledSpan] = {}
    for frame, head in zip(record.frames, graph.spans[:], strict=True):
        # Label Studio keeps one relation between two spans.
        linked = {head}
        for label, piece, keys in links_of(frame):
            offsets, kind = trimmed(piece), str(keys.get("type") or FILLER)
            child = targets.get(offsets) if shares_targets or keys.get("event") else None
            child = child or fillers.get((offsets, "" if shares_targets else kind))
            if child is None or (child in linked and not shares_targets):
                child = LabeledSpan(offsets, kind)
                fillers[offsets, "" if shares_targets else kind] = child
                graph.spans.append(child)
            linked.add(child)
            graph.relations.append(SpanRelation(head, child, label))
    return graph


@dataclass
class LabelSet:
    """The labels that the tasks of a file use, which the tool must be set up with."""

    frames: set[str] = field(default_factory=set)
    fillers: set[str] = field(default_factory=lambda: {FILLER})
    roles: set[str] = field(default_factory=set)

    def collected(self, records: Iterable[Record]) -> Iterator[Record]:
        """Yield the records, and add their labels."""
        for record in records:
            for frame in record.frames:
                self.frames.add(frame.frame or NO_FRAME)
                for label, _, keys in links_of(frame):
                    self.roles.add(label)
                    self.fillers.add(str(keys.get("type") or FILLER))
            yield record
