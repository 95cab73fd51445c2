"""The file of annotations that the live page reads and changes."""

import json
import os
import secrets
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import Any, Literal, get_args

from filelock import FileLock, Timeout
from pydantic import BaseModel

from ..corpus.cache import digest
from ..data.frames import NO_FRAME
from ..data.records import Record, check_record, sentence_key
from ..files import read_lines, replacing
from ..formats import jsonl
from ..formats.registry import read
from ..formats.tokens import sentences_of
from ..reports.review_lemmas import possible_lemmas
from ..reports.review_records import (
    Json,
    for_review,
    frame_data,
    is_undecided,
    lasting_keys,
    record_data,
)
from ..util.errors import SemisrlError

# The whole file is written for each decision, and sent to each new tab.
MAX_BYTES = 20_000_000

_Review = Literal["guess", "draft", "skipped", "done"]


class RecordChange(BaseModel):
    """A new version of one record, as a tab sends it.

    Attributes:
        id: The record's id.
        line: The record as JSON, or None to take it out of the file.
        review: For a sentence of the raw text, how far it has come.
        expected: The `essence_of` each version that the change may replace.
    """

    id: str
    line: str | None
    review: _Review | None = None
    expected: list[Any]


def id_of(text: str) -> str:
    """Return the id of the first record with this text. Further ones add "-2", "-3" and so on."""
    return digest(text)[:16]


def review_of(record: Record) -> str | None:
    """Return how far a sentence of the raw text has come, or None for any other record."""
    review = record.details.get("review")
    return review if review in get_args(_Review) else None


def essence_of(record: Record | None) -> Any:
    """Return what two tabs can disagree about, as `essenceOf` of the page's script does."""
    if record is None:
        return None
    shown = for_review(record).frames
    frames = [
        (
            frame.frame or NO_FRAME,
            frame.target,
            [(role.role, role.spans) for role in frame.roles or ()],
            is_undecided(frame),
        )
        for frame in shown
    ]
    details = [
        (
            frame.is_named and frame.roles == [],
            {name: value for name, value in lasting_keys(frame).items() if isinstance(value, str)},
        )
        for frame in shown
    ]
    return json.loads(json.dumps([review_of(record), frames, bool(record.teacher), details]))


def _is_among(essence: Any, others: Iterable[Any]) -> bool:
    """Return whether an essence is one of some others, which an earlier page may have cut short."""
    return any(
        essence[: max(len(other), 2)] == other
        if essence and isinstance(other, list)
        else essence == other
        for other in others
    )


def page_data(record: Record, record_id: str) -> Json:
    """Return a record as the live page reads it. A sentence of the raw text is never cut."""
    frames, review = list(map(frame_data, for_review(record).frames)), review_of(record)
    data = record_data(
        record, frames, (lambda _: [(0, len(record.text))]) if review else sentences_of
    )
    source = record.details.get("source")
    title = str(record.keys.get("id") or (isinstance(source, dict) and source.get("id")) or "")
    return data | {"id": record_id, "title": title, "review": review}


@dataclass
class _StoredLine:
    """A line as it is stored, with its record unless it is blank or was skipped as invalid."""

    text: str
    record: Record | None = None

    @cached_property
    def sentence_keys(self) -> set[str]:
        if self.record is None:
            return set()
        text = self.record.text
        return {
            sentence_key(text),
            *(sentence_key(text[slice(*s)]) for s in sentences_of(self.record)),
        }


class AnnotationFile:
    """A JSON Lines file that is whole at every moment, and in which only the changed lines change.

    One process at a time has it open. Its methods may be called from any thread.

    Args:
        path: The file, which need not exist.
        read_records: Reads it. Each record's origin must end in its line number.
    """

    def __init__(self, path: Path, read_records: Callable[[Path], Iterable[Record]] = read) -> None:
        self.path = path
        self._read_records = read_records
        self._mutex = RLock()
        self._lines: dict[str, _StoredLine] = {}
        self._status_as_known: tuple[int, int, int] | None = None
        # A version is the name of one reading of the file, with a count of the changes since.
        self._run = ""
        self._changed_ids: list[str] = []
        real = path.resolve()
        real.parent.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(real.with_name(f".{real.name}.lock"), timeout=0, thread_local=False)
        try:
            self._lock.acquire()
        except Timeout:
            raise SemisrlError(
                f"{path}: another `semisrl annotate` has this file open; use its page, or stop it"
            ) from None
        try:
            self._load()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Let another process open the file, once a write that is under way has ended."""
        with self._mutex:
            self._lock.release()

    def records(self) -> dict[str, Record]:
        """Return the records by their ids, in the order of the file."""
        return {key: line.record for key, line in self._lines.items() if line.record}

    def sentence_keys(self) -> set[str]:
        """Return the `sentence_key` of each record, and of each sentence in one."""
        return set().union(*(line.sentence_keys for line in self._lines.values()))

    def apply(self, changes: Sequence[RecordChange]) -> dict[str, str]:
        """Write the changes to the disk, and return why each that is left out was refused.

        Raises:
            OSError: If the file cannot be written. It is then as it was.
            SemisrlError: If another program has made it invalid, or it would grow too large.
        """
        with self._mutex:
            if not self._lock.is_locked:
                raise SemisrlError("the server is stopping")
            # What an editor has saved meanwhile is taken in. A file that is gone is written again.
            if self._status() not in (self._status_as_known, None):
                self._load()
            lines, refused, changed = dict(self._lines), {}, []
            for change in changes:
                try:
                    if self._change(lines, change):
                        changed.append(change.id)
                except SemisrlError as error:
                    refused[change.id] = str(error)
            if changed:
                self._write("".join(line.text for line in lines.values()).encode())
                self._lines = lines
            # The tab whose change was refused needs the version that stands.
            self._changed_ids += [*changed, *refused]
            return refused

    def news(self, version: str | None) -> Json:
        """Return what has changed since a `version` that this returned, or else all the records."""
        with self._mutex:
            run, _, count = (version or "").partition(":")
            records, is_whole = self.records(), run != self._run or not count.isdecimal()
            ids = dict.fromkeys(records if is_whole else self._changed_ids[int(count) :])
            return {
                "version": f"{self._run}:{len(self._changed_ids)}",
                "isWhole": is_whole,
                "records": [page_data(records[key], key) for key in ids if key in records],
                "lemmas": possible_lemmas(records[key] for key in ids if key in records),
                "removed": [key for key in ids if key not in records],
            }

    def _load(self) -> None:
        status = self._status()
        texts: dict[str, str] = {}
        records: dict[str, Record] = {}
        if status is not None:
            self._check_size(self.path.stat().st_size)
            texts = dict(read_lines(self.path, "utf-8"))
        if any(map(str.strip, texts.values())):
            records = {record.origin: record for record in self._read_records(self.path)}
        lines: dict[str, _StoredLine] = {}
        counts: Counter[str] = Counter()
        for origin, text in texts.items():
            record = records.get(origin)
            counts[key := id_of(record.text) if record else "unread"] += 1
            if counts[key] > 1:
                key += f"-{counts[key]}"
            lines[key] = _StoredLine(text.removesuffix("\n") + "\n", record)
        self._lines, self._status_as_known = lines, status
        self._run, self._changed_ids = secrets.token_hex(8), []

    def _change(self, lines: dict[str, _StoredLine], change: RecordChange) -> bool:
        """Apply one change to `lines`, and return whether that altered them."""
        old = lines[change.id].record if change.id in lines else None
        new = None if change.line is None else self._record_of(change, change.line)
        if not _is_among(essence_of(old), [*change.expected, essence_of(new)]):
            raise SemisrlError("another tab or program has changed that sentence")
        if new is None:
            return old is not None and bool(lines.pop(change.id))
        text = json.dumps(jsonl.to_json(new), ensure_ascii=False) + "\n"
        # A user's key may hold half a surrogate pair, which this writes as JSON's own escape.
        lines[change.id] = _StoredLine(text.encode(errors="backslashreplace").decode(), new)
        return True

    def _record_of(self, change: RecordChange, line: str) -> Record:
        try:
            data = json.loads(line)
        except (ValueError, RecursionError):
            raise SemisrlError("the record is not JSON") from None
        record = check_record(jsonl.from_json(data, self.path.name))
        if change.id.partition("-")[0] != id_of(record.text) or change.review == "guess":
            raise SemisrlError("the record does not go with its id")
        if change.review is None:
            return record
        return replace(record, details=record.details | {"review": change.review})

    def _write(self, content: bytes) -> None:
        """Replace the file, and return only when the disk has both its content and its name."""
        self._check_size(len(content))
        with replacing(self.path) as scratch, scratch.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        self._status_as_known = self._status()
        if sys.platform != "win32":
            folder = os.open(self.path.resolve().parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def _check_size(self, size: int) -> None:
        if size > MAX_BYTES:
            raise SemisrlError(
                f"{self.path}: the page works on a file of at most {MAX_BYTES // 10**6} MB; "
                "annotate into a new one, and train on both"
            )

    def _status(self) -> tuple[int, int, int] | None:
        """Return what changes whenever the file does, or None if there is no file."""
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns
