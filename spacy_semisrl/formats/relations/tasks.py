"""What the readers and writers of the three tools share: JSON tasks, and labelling configs."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ...data.records import Offsets, Record
from ...files import is_stream, replacing
from ...util.diagnostics import Diagnostics, logger
from ...util.errors import SemisrlError, located
from ..documents import needs_review
from ..jsonl import RECORD_KEYS, json_object, offsets_from, parsed, take
from ..links import report_misleading_roles
from ..losses import report_losses
from ..options import ReadOptions
from .graph import FRAME_LABELS, LabelSet, SpanGraph, records_of
from .offsets import OffsetUnit

Task = dict[str, Any]


def first_tasks(start: str) -> Iterator[Task]:
    """Yield the objects with relations and no frames among the first lines of a file."""
    for line in start.split("\n"):
        with suppress(ValueError, RecursionError):
            task = json.loads(line) if '"relations"' in line else None
            if isinstance(task, dict) and "frames" not in task and "relations" in task:
                yield task


def read_lines(
    path: Path,
    options: ReadOptions,
    convert: Callable[[Task, str, ReadOptions], SpanGraph | None],
    unit: OffsetUnit,
) -> Iterator[Record]:
    """Yield the records of a file with a task a line, which `convert` gets with its origin."""
    graphs: list[SpanGraph] = []
    for origin, line in options.lines_of(path):
        if line.strip():
            with options.skippable():
                data = parsed(line, origin)
                with located(origin):
                    graphs += filter(None, [convert(json_object(data, "a task"), origin, options)])
    yield from records_of(graphs, unit, options)


def take_objects(task: Task, key: str) -> list[Task]:
    """Remove and return a list of JSON objects, which may be missing."""
    return [json_object(item, f"an item of {key!r}") for item in take(task, key, list) or ()]


def take_offsets(span: Task, start: str, end: str) -> Offsets:
    """Remove and return the offsets under two keys."""
    return offsets_from([span.pop(start, None), span.pop(end, None)], f"{start} and {end}")


def take_label(item: Task, key: str) -> str:
    """Remove and return a label that must be there."""
    if not (label := take(item, key, str)):
        raise SemisrlError(f"a span or a relation has no {key!r}")
    return label


def own_keys(keys: Task) -> Task:
    """Return the keys of a task that can pass through as the user's own."""
    return {name: value for name, value in keys.items() if name not in RECORD_KEYS}


def checked_keys(
    record: Record,
    tool: str,
    diagnostics: Diagnostics,
    reserved: Iterable[str] = (),
    *,
    marks_frames: bool = False,
) -> Task:
    """Warn about what a tool cannot hold of a record, and return the keys that it can.

    `reserved` are the keys that mean something to the tool. Unless it `marks_frames` one by one,
    it can only say of a whole task that it needs review.
    """
    taken = {*reserved, FRAME_LABELS}
    kept = {name: value for name, value in record.keys.items() if name not in taken}
    is_partly_checked = len(set(map(needs_review, record.frames))) > 1
    lost = {"which frames are checked": is_partly_checked and not marks_frames}
    report_losses(record, tool, diagnostics, {"unchecked", "type", "event", *kept}, lost)
    report_misleading_roles(record, diagnostics)
    return kept


def write_with_configs(
    lines: Callable[[Iterable[Record], Diagnostics], Iterator[str]],
    configs: Callable[[LabelSet], dict[str, str]],
    records: Iterable[Record],
    path: Path,
    diagnostics: Diagnostics,
) -> None:
    """Write a file of tasks, and beside it the labelling configs for the labels that it uses.

    `configs` returns the content of each of these by the ending of its name.
    """
    labels, is_file = LabelSet(), not is_stream(path)
    with ExitStack() as stack:
        with stack.enter_context(replacing(path)).open("wb") as file:
            for line in lines(labels.collected(records), diagnostics):
                file.write(line.encode(errors="backslashreplace") + b"\n")
        files = {path.with_name(path.stem + e): c for e, c in configs(labels).items() if is_file}
        for name, content in files.items():
            stack.enter_context(replacing(name)).write_text(content, "utf-8", "backslashreplace")
    if files:
        logger.info(f"Set up the tool's labels with {' and '.join(map(str, files))}")
