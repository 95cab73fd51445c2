"""The tasks of Prodigy's interface "relations", as `rel.manual` takes and `db-out` gives them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ...data.records import FrameAnnotation, Offsets, Record
from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError
from ..documents import needs_review
from ..json_files import values_in
from ..jsonl import json_object, own_keys, take, take_label, take_objects, take_offsets, take_text
from ..losses import with_events_joined
from ..options import ReadOptions
from ..tokens import Tokens
from . import tasks
from .graph import LabelSet, graph_of, records_of
from .offsets import OffsetUnit
from .spans import FRAME_LABELS, LabeledSpan, SpanGraph, SpanRelation

CONFIG_ENDINGS = (".span-labels.txt", ".relation-labels.txt")

# It marks a suggestion, and counts until Prodigy has added an answer.
_UNCHECKED = "unchecked"
_PRODIGYS_OWN = ("_input_hash", "_task_hash", "_view_id")
_RESERVED = ("tokens", "spans", "relations", "answer", _UNCHECKED, *_PRODIGYS_OWN)


def claims(start: str) -> bool:
    """Return whether the first lines of a file are tasks of Prodigy's."""
    for task in tasks.first_tasks(start):
        match task:
            case {"relations": [{"head_span": _} | {"head": int(), "child": int()}, *_]}:
                return True
            case {"relations": []} if task.keys() & {"_view_id", "answer", FRAME_LABELS}:
                return "entities" not in task
    return False


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each task that was neither rejected nor ignored."""
    graphs = tasks.graphs_of(values_in(path, options, "task"), options, _graph)
    yield from records_of(graphs, OffsetUnit.CHARACTERS, options)


def _graph(task: tasks.Task, origin: str, options: ReadOptions) -> SpanGraph | None:
    answer = take(task, "answer", str)
    if answer not in (None, "accept"):
        options.diagnostics.add("Tasks left out, as they were not accepted", origin, answer)
        return None
    graph = SpanGraph(take_text(task, options.text_key), origin=origin)
    graph.is_unchecked = bool(task.get(_UNCHECKED)) and answer is None
    spans = _SpanLookup(task)
    for relation in take_objects(task, "relations"):
        head, child = (spans.at_end_of(relation, end) for end in ("head", "child"))
        graph.relations.append(
            SpanRelation(head, child, take_label(relation, "label", "a relation"))
        )
    graph.spans = list(spans.labeled.values())
    graph.is_annotated = bool(answer or graph.spans) and not graph.is_unchecked
    kept = {name: value for name, value in task.items() if name not in _RESERVED}
    graph.keys = own_keys({name: value for name, value in kept.items() if value is not None})
    return graph


class _SpanLookup:
    """A task's spans, to which it adds the bare tokens that relations begin or end at."""

    def __init__(self, task: tasks.Task) -> None:
        self._tokens = take_objects(task, "tokens")
        self.labeled: dict[tuple[Offsets, str], LabeledSpan] = {}
        self._at_offsets: dict[Offsets, LabeledSpan] = {}
        self._at_token: dict[int, LabeledSpan] = {}
        for item in take_objects(task, "spans"):
            span = self._span(take_offsets(item, "start", "end"), take(item, "label", str))
            span.words = take(item, "text", str)
            edges = (item.get("token_start"), item.get("token_end"))
            self._at_token |= {edge: span for edge in edges if isinstance(edge, int)}

    def at_end_of(self, relation: tasks.Task, end: str) -> LabeledSpan:
        """Return the span at a relation's "head" or "child"."""
        if given := relation.get(f"{end}_span"):
            item = json_object(given, f"{end}_span")
            return self._span(take_offsets(item, "start", "end"), take(item, "label", str))
        number = relation.get(end)
        if isinstance(number, int) and number in self._at_token:
            return self._at_token[number]
        if isinstance(number, int) and 0 <= number < len(self._tokens):
            return self._span(take_offsets(dict(self._tokens[number]), "start", "end"), None)
        raise SemisrlError(
            f"a relation needs {end}_span, or the number of one of the task's tokens"
        )

    def _span(self, offsets: Offsets, label: str | None) -> LabeledSpan:
        if not label and offsets in self._at_offsets:
            return self._at_offsets[offsets]
        label = label or ""
        span = self.labeled.setdefault((offsets, label), LabeledSpan(offsets, label))
        self._at_offsets.setdefault(offsets, span)
        return span


def lines(records: Iterable[Record], diagnostics: Diagnostics) -> Iterator[str]:
    """Yield a task for each record. One that needs no review has the answer "accept"."""
    for whole in records:
        record = _without_twins(with_events_joined(whole, "Prodigy", diagnostics), diagnostics)
        graph = graph_of(record, shares_targets=True)
        task = tasks.checked_keys(record, "Prodigy", diagnostics, _RESERVED)
        if any(b[0] < a[1] for a, b in pairwise(sorted(span.offsets for span in graph.spans))):
            diagnostics.add(
                "Records with overlapping spans, which Prodigy may drop when it shows relations",
                record.origin,
            )
        task |= _annotations(record, graph)
        if any(map(needs_review, record.frames)):
            task[_UNCHECKED] = True
        elif record.frames or record.complete:
            task["answer"] = "accept"
        yield json.dumps(task, ensure_ascii=False)


def _without_twins(record: Record, diagnostics: Diagnostics) -> Record:
    """Keep one frame of each name on each target, since Prodigy's spans have no ids."""
    frames: dict[tuple[Offsets, str | None], FrameAnnotation] = {}
    for frame in record.frames:
        if frames.setdefault((frame.target[0], frame.frame), frame) is not frame:
            kind = "Frames left out, as their target has another of that name"
            diagnostics.add(kind, frame.origin)
    return replace(record, frames=list(frames.values()))


def _annotations(record: Record, graph: SpanGraph) -> tasks.Task:
    """Return a task's text, tokens, spans and relations. A relation joins two last tokens."""
    tokens = _tokens(record)
    first = {token["start"]: token["id"] for token in tokens}
    last = {token["end"]: token["id"] for token in tokens}
    spans = {
        span: {
            "start": start,
            "end": end,
            "token_start": first[start],
            "token_end": last[end],
            "label": span.label,
        }
        for span in sorted(graph.spans, key=lambda span: span.offsets)
        for start, end in [span.offsets]
    }
    relations = [
        {
            "head": spans[head]["token_end"],
            "child": spans[child]["token_end"],
            "head_span": spans[head],
            "child_span": spans[child],
            "label": label,
        }
        for head, child, label in graph.relations
    ]
    return {
        "text": record.text,
        "tokens": tokens,
        "spans": list(spans.values()),
        "relations": relations,
        FRAME_LABELS: graph.frame_labels,
    }


def _tokens(record: Record) -> list[tasks.Task]:
    """Return tokens that spell the text as spaCy's do: all space but one blank is a token."""
    text, offsets, done = record.text, list[Offsets](), 0
    for start, end in [*Tokens(replace(record, details={})).offsets, (len(text), len(text))]:
        done += bool(offsets) and text.startswith(" ", done)
        offsets += [piece for piece in ((done, start), (start, end)) if piece[0] < piece[1]]
        done = end
    following = [start for start, _ in offsets[1:]] + [len(text)]
    return [
        {"text": text[start:end], "start": start, "end": end, "id": at, "ws": end < following[at]}
        for at, (start, end) in enumerate(offsets)
    ]


def configs(labels: LabelSet) -> dict[str, str]:
    """Return the files for the options --span-label and --label of `rel.manual`."""
    groups = labels.frames | labels.fillers, labels.roles
    return {
        ending: "".join(f"{name}\n" for name in sorted(names))
        for ending, names in zip(CONFIG_ENDINGS, groups, strict=True)
    }
