"""doccano's JSONL for sequence labeling with relations. Its editor counts UTF-16 code units."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...data.records import Record
from ...files.archives import zipped_names, zipped_texts
from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError
from ..documents import marked_name
from ..json_files import first_keys, parsed, values_in
from ..jsonl import own_keys, take_label, take_objects, take_offsets, take_text
from ..links import UNCHECKED_PREFIX
from ..offsets import to_file_offsets, wide_characters
from ..options import ReadOptions
from . import tasks
from .graph import LabelSet, graph_of, records_of
from .offsets import OffsetUnit
from .spans import FRAME_LABELS, LabeledSpan, SpanGraph, SpanRelation

CONFIG_ENDINGS = (".span-labels.json", ".relation-labels.json")

# doccano fails to import a key that some tasks lack, so the user's keys are nested under this one.
_META = "meta"


def claims(start: str) -> bool:
    """Return whether the first lines of a file are tasks of doccano's."""
    for task in tasks.first_tasks(start):
        match task.get("entities"):
            case [{"start_offset": _}, *_]:
                return True
            case [] if not task["relations"]:
                return True
    return False


def is_export(path: Path) -> bool:
    """Return whether a path is the zip file that doccano exports."""
    names = zipped_names(path)
    if not names or not all(name.endswith(".jsonl") for name in names):
        return False
    with suppress(SemisrlError):
        # An annotator who has approved no task has an empty file.
        keys = next(filter(None, (first_keys(text) for _, text in zipped_texts(path))), set())
        return "frames" not in keys and not keys.isdisjoint(("relations", "label"))
    return True  # The reader names the flaw.


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each task of a file, or of an exported zip file."""
    if path.suffix.lower() == ".zip":
        graphs = _one_of_each(tasks.graphs_of(_zipped(path, options), options, _graph), options)
    else:
        graphs = tasks.graphs_of(values_in(path, options, "task"), options, _graph)
    yield from records_of(graphs, OffsetUnit.UTF16, options)


def _zipped(path: Path, options: ReadOptions) -> Iterator[tuple[str, Any]]:
    """Yield the tasks of all files of an export, each with its origin."""
    for name, text in zipped_texts(path):
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                with options.skippable():
                    yield f"{name}:{number}", parsed(line, f"{name}:{number}")


def _one_of_each(graphs: list[SpanGraph], options: ReadOptions) -> list[SpanGraph]:
    """Return the fullest copy of each task, as an export has all tasks once for each annotator."""
    copies: dict[tuple[str, str], list[SpanGraph]] = defaultdict(list)
    for graph in graphs:
        copies[str(graph.keys.get("id", graph.origin)), graph.text].append(graph)
    fullest = []
    for group in copies.values():
        fullest.append(max(group, key=lambda g: (g.is_annotated, len(g.spans) + len(g.relations))))
        if sum(bool(graph.spans) for graph in group) > 1:
            kind = "Tasks with several annotators, of whom the one with most annotations is read"
            options.diagnostics.add(kind, fullest[-1].origin)
    return fullest


def _graph(task: tasks.Task, origin: str, options: ReadOptions) -> SpanGraph:
    graph = SpanGraph(take_text(task, options.text_key), origin=origin)
    with_id = {}
    for entity in take_objects(task, "entities"):
        offsets = take_offsets(entity, "start_offset", "end_offset")
        graph.spans.append(LabeledSpan(offsets, take_label(entity, "label", "an entity")))
        with_id[str(entity.get("id"))] = graph.spans[-1]
    for relation in take_objects(task, "relations"):
        head, child = ids = [str(relation.get(key)) for key in ("from_id", "to_id")]
        if missing := [name for name in ids if name not in with_id]:
            raise SemisrlError(f"a relation has the id {missing[0]}, which no entity has")
        label = take_label(relation, "type", "a relation")
        graph.relations.append(SpanRelation(with_id[head], with_id[child], label))
    if task.get("label"):
        options.diagnostics.add("Labels not read, as they come with no relations", origin)
    if not task.get("Comments"):
        task.pop("Comments", None)
    meta = task.pop(_META) if isinstance(task.get(_META), dict) else {}
    graph.keys = own_keys(task | meta)
    # An export does not say which tasks anyone has opened.
    is_suggested = any(span.label.startswith(UNCHECKED_PREFIX) for span in graph.spans)
    graph.is_annotated = bool(graph.spans) and not is_suggested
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
