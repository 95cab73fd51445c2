"""Label Studio's JSON: a list of tasks, whose results are labelled regions and their relations."""

import json
import re
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from ...data.records import Record
from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError
from ..documents import needs_review
from ..json_files import first_keys, values_in
from ..jsonl import json_object, own_keys, take, take_objects, take_offsets, take_text
from ..options import ReadOptions
from . import tasks
from .graph import LabelSet, graph_of, records_of
from .offsets import OffsetUnit
from .spans import LabeledSpan, SpanGraph, SpanRelation

CONFIG_ENDINGS = (".config.xml",)

# The names of the tags in our labelling config
_TEXT, _FRAME, _FILLER = "text", "frame", "filler"
_DATA = re.compile(r'"data"\s*:\s*\{')
_RESULTS = re.compile(r'"from_name"\s*:')


def claims(start: str) -> bool:
    """Return whether the start of a file is that of a list of tasks, or of one annotated task."""
    keys = first_keys(start)
    if "frames" in keys:
        return False
    if keys >= {"annotation_id", "annotator"}:  # JSON-MIN, of which the reader says what it lacks
        return True
    if _RESULTS.search(start):
        return not keys.isdisjoint(("annotations", "predictions", "completions", "result", "data"))
    is_task = ("data" in keys and _DATA.search(start)) or keys & {"annotations", "predictions"}
    return start.lstrip().startswith("[") and bool(is_task) and "text" not in keys


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each task, with its annotation or else, unchecked, its prediction."""
    graphs = tasks.graphs_of(values_in(path, options, "task"), options, _graph)
    yield from records_of(graphs, OffsetUnit.CHARACTERS, options)


def _graph(task: tasks.Task, origin: str, options: ReadOptions) -> SpanGraph | None:
    """Return a task's text and results, or None if each annotator has skipped it."""
    if "result" in task and isinstance(task.get("task"), dict):
        task = task["task"] | {"annotations": [task]}  # As a cloud storage gets it
    if (data := take(task, "data", dict)) is None:
        raise SemisrlError(
            f"a task of Label Studio needs 'data', and this has: {', '.join(task) or 'no keys'}. "
            "Export as JSON, since JSON-MIN has no relations"
        )
    annotations = take_objects(task, "annotations") + take_objects(task, "completions")
    done = [item for item in annotations if not item.get("was_cancelled")]
    if annotations and not done:
        options.diagnostics.add("Tasks left out, as they were skipped", origin)
        return None
    if done[1:]:
        options.diagnostics.add(
            "Tasks with several annotations, of which the ground truth or the latest is read",
            origin,
        )
    if task.get("drafts") and not done:
        options.diagnostics.add("Drafts not read, as they were never submitted", origin)
    # An export may have only the ids of the predictions.
    predictions = [item for item in take(task, "predictions", list) or () if isinstance(item, dict)]
    ranked = sorted(
        done or predictions,
        key=lambda item: (bool(item.get("ground_truth")), str(item.get("updated_at") or "")),
    )
    strings = [name for name, value in data.items() if isinstance(value, str)]
    key = strings[0] if options.text_key not in data and len(strings) == 1 else options.text_key
    graph = SpanGraph(take_text(data, key), is_unchecked=not done, origin=origin)
    graph.is_annotated = bool(done)
    graph.keys = ({"id": task["id"]} if "id" in task else {}) | own_keys(data)
    _add_results(graph, take_objects(ranked[-1], "result") if ranked else [], options)
    return graph


def _add_results(graph: SpanGraph, results: list[tasks.Task], options: ReadOptions) -> None:
    """Add the regions and relations of an annotation to a graph, and warn about other results."""
    regions: dict[str, list[LabeledSpan]] = {}
    for result in results:
        if result.get("type") == "labels":
            value = json_object(result.get("value"), "a region's value")
            offsets, words = take_offsets(value, "start", "end"), take(value, "text", str)
            is_frame = result.get("from_name") == _FRAME
            spans = [LabeledSpan(offsets, label, words, is_frame) for label in _labels(value)]
            graph.spans += spans
            regions.setdefault(str(result.get("id")), []).extend(spans)
        elif result.get("type") != "relation":
            detail = f"{result.get('from_name')} ({result.get('type')})"
            options.diagnostics.add("Results not read, as they are no labels", graph.origin, detail)
    for result in (result for result in results if result.get("type") == "relation"):
        heads, children = (regions.get(str(result.get(key))) for key in ("from_id", "to_id"))
        labels = _labels(result)
        if not (heads and children and labels):
            kind = "Relations not read, as they or their regions have no label"
            options.diagnostics.add(kind, graph.origin)
            continue
        if result.get("direction") == "left":
            heads, children = children, heads
        arrows = graph.two_way if result.get("direction") == "bi" else graph.relations
        arrows.extend(SpanRelation(heads[0], children[0], label) for label in labels)
    for spans in filter(None, regions.values()):
        spans[0].twins = spans[1:]


def _labels(item: tasks.Task) -> list[str]:
    labels = take(item, "labels", list) or []
    if not all(isinstance(label, str) for label in labels):
        raise SemisrlError("'labels' must be a list of strings")
    return labels


def lines(records: Iterable[Record], diagnostics: Diagnostics) -> Iterator[str]:
    """Yield a JSON list with a task on each line. Frames that need review are a prediction."""
    opening = "["
    for record in records:
        keys = tasks.checked_keys(record, "Label Studio", diagnostics)
        task: tasks.Task = {"data": keys | {_TEXT: record.text}}
        if record.frames or record.complete:
            kind = "predictions" if any(map(needs_review, record.frames)) else "annotations"
            task[kind] = [{"result": _results(graph_of(record))}]
        yield opening + json.dumps(task, ensure_ascii=False)
        opening = ","
    yield "]" if opening == "," else "[]"


def _results(graph: SpanGraph) -> list[tasks.Task]:
    ids = {span: f"r{number}" for number, span in enumerate(graph.spans, 1)}
    regions = [
        {
            "id": name,
            "from_name": _FRAME if span.is_frame else _FILLER,
            "to_name": _TEXT,
            "type": "labels",
            "value": {
                "start": span.offsets[0],
                "end": span.offsets[1],
                "text": graph.text[slice(*span.offsets)],
                "labels": [span.label],
            },
        }
        for span, name in ids.items()
    ]
    relations = [
        {
            "from_id": ids[head],
            "to_id": ids[child],
            "type": "relation",
            "direction": "right",
            "labels": [label],
        }
        for head, child, label in graph.relations
    ]
    return [*regions, *relations]


def configs(labels: LabelSet) -> dict[str, str]:
    """Return the labelling config, with a tag for the frames and one for the fillers."""

    def tag(name: str, attributes: str, item: str, values: set[str]) -> list[str]:
        items = [f'    <{item} value="{escape(value)}"/>' for value in sorted(values)]
        return [f"  <{name}{attributes}>", *items, f"  </{name}>"] if values else []

    config = [
        "<View>",
        *tag("Relations", "", "Relation", labels.roles),
        *tag("Labels", f' name="{_FRAME}" toName="{_TEXT}"', "Label", labels.frames),
        *tag("Labels", f' name="{_FILLER}" toName="{_TEXT}"', "Label", labels.fillers),
        f'  <Text name="{_TEXT}" value="${_TEXT}"/>',
        "</View>",
    ]
    return {CONFIG_ENDINGS[0]: "\n".join(config) + "\n"}
