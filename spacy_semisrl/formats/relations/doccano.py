"""doccano's JSONL for sequence labeling with relations. Its editor counts UTF-16 code units."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ...data.records import Record
from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError
from ..documents import marked_name
from ..jsonl import take_text
from ..links import UNCHECKED_PREFIX
from ..offsets import to_file_offsets, wide_characters
from ..options import ReadOptions
from . import tasks
from .graph import FRAME_LABELS, LabeledSpan, LabelSet, SpanGraph, SpanRelation, graph_of
from .offsets import OffsetUnit

CONFIG_ENDINGS = (".span-labels.json", ".relation-labels.json")

# doccano fails to import a key that some tasks lack, so the user's keys are nested under this one.
_META = "meta"


def claims(start: str) -> bool:
    """Return whether the first lines of a file are tasks of doccano's."""
    for task in tasks.first_tasks(start):
        match task.get("entities"):
            case [{"start_offset": _}, *_]:
                return True
            case [] if not task["relations"] and task.keys() & {"Comments", FRAME_LABELS}:
                return True
    return False


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each line."""
    return tasks.read_lines(path, options, _graph, OffsetUnit.UTF16)


def _graph(task: tasks.Task, origin: str, options: ReadOptions) -> SpanGraph:
    graph = SpanGraph(take_text(task, options.text_key), origin=origin)
    with_id = {}
    for entity in tasks.take_objects(task, "entities"):
        offsets = tasks.take_offsets(entity, "start_offset", "end_offset")
        graph.spans.append(LabeledSpan(offsets, tasks.take_label(entity, "label")))
        with_id[str(entity.get("id"))] = graph.spans[-1]
    for relation in tasks.take_objects(task, "relations"):
        head, child = ids = [str(relation.get(key)) for key in ("from_id", "to_id")]
        if missing := [name for name in ids if name not in with_id]:
            raise SemisrlError(f"a relation has the id {missing[0]}, which no entity has")
        label = tasks.take_label(relation, "type")
        graph.relations.append(SpanRelation(with_id[head], with_id[child], label))
    if task.get("label"):
        options.diagnostics.add("Labels not read, as they come with no relations", origin)
    if not task.get("Comments"):
        task.pop("Comments", None)
    meta = task.pop(_META) if isinstance(task.get(_META), dict) else {}
    graph.keys = tasks.own_keys(task | meta)
    return graph


def lines(records: Iterable[Record], diagnostics: Diagnostics) -> Iterator[str]:
    """Yield a task for each record that has a text."""
    for record in records:
        if not record.text:
            diagnostics.add("Records with no text, which doccano cannot hold", record.origin)
            continue
        keys = tasks.checked_keys(record, "doccano", diagnostics, marks_frames=True)
        frames = [replace(frame, frame=marked_name(frame)) for frame in record.frames]
        graph = graph_of(replace(record, frames=frames))
        in_utf16 = to_file_offsets(wide_characters(record.text))
        ids = {span: number for number, span in enumerate(graph.spans)}
        entities = [
            {"id": number, "label": span.label, "start_offset": start, "end_offset": end}
            for span, number in ids.items()
            for start, end in [map(in_utf16, span.offsets)]
        ]
        relations = [
            {"id": number, "from_id": ids[head], "to_id": ids[child], "type": label}
            for number, (head, child, label) in enumerate(graph.relations)
        ]
        # An annotator accepts a suggestion by giving it the label without the prefix.
        plain = (label.removeprefix(UNCHECKED_PREFIX) for label in graph.frame_labels)
        task = {"text": record.text, "entities": entities, "relations": relations}
        task[FRAME_LABELS] = sorted({*graph.frame_labels, *plain})
        yield json.dumps(task | {_META: keys}, ensure_ascii=False)


def configs(labels: LabelSet) -> dict[str, str]:
    """Return the files that doccano imports as its span labels and its relation labels."""
    groups = labels.frames | labels.fillers, labels.roles
    return {
        ending: json.dumps([{"text": name} for name in sorted(names)], indent=1) + "\n"
        for ending, names in zip(CONFIG_ENDINGS, groups, strict=True)
    }
