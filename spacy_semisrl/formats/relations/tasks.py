"""What the readers and writers of the three tools share: JSON tasks, and labelling configs."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ...data.records import Record
from ...files import is_stream, replacing
from ...util.diagnostics import Diagnostics, logger
from ...util.errors import located
from ..documents import needs_review
from ..json_files import first_objects
from ..jsonl import json_object
from ..links import report_misleading_roles
from ..losses import report_losses
from ..options import ReadOptions
from .graph import LabelSet
from .spans import FRAME_LABELS, SpanGraph

Task = dict[str, Any]


def first_tasks(start: str) -> Iterator[Task]:
    """Yield the objects with relations and no frames among the first of a file."""
    tasks = first_objects(start) if '"relations"' in start else ()
    return (task for task in tasks if "frames" not in task and "relations" in task)


def graphs_of(
    values: Iterable[tuple[str, Any]],
    options: ReadOptions,
    convert: Callable[[Task, str, ReadOptions], SpanGraph | None],
) -> list[SpanGraph]:
    """Return the graphs that `convert` makes of a file's tasks, which come with their origins."""
    graphs: list[SpanGraph] = []
    for origin, value in values:
        with options.skippable(), located(origin):
            graphs += filter(None, [convert(json_object(value, "a task"), origin, options)])
    return graphs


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
