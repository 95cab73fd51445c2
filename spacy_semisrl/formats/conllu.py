"""CoNLL-U, with the further columns of Universal Propositions: senses, and each one's roles."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import SemisrlError, check_choice
from ..files import read_lines
from ..records import FrameAnnotation, Offsets, Record, RoleAnnotation, sentence_key
from .options import ReadOptions

PARTS = ("train", "dev", "test")

_COLUMNS = {"words": 1, "lemmas": 2, "pos": 3, "tags": 4, "morphs": 5, "deps": 7}
_HEAD, _MISC, _SENSE = 6, 9, 10
_NO_SPACE = "SpaceAfter=No"
_NOTHING = ("_", "")
_PART_OF_TENTH = ("test", "test", "dev", *["train"] * 7)

_Row = tuple[str, list[str]]


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    if options.part is None:
        yield from _read(path, options)
        return
    check_choice("--part", options.part, PARTS)
    # "Thank you," stands in many documents, and belongs to the last part that has it.
    later = (replace(options, part=part) for part in PARTS[PARTS.index(options.part) + 1 :])
    held_out = {sentence_key(record.text) for its in later for record in _read(path, its)}
    yield from (its for its in _read(path, options) if sentence_key(its.text) not in held_out)


def _read(path: Path, options: ReadOptions) -> Iterator[Record]:
    document = None
    for comments, rows in _sentences(path, options.encoding):
        document = comments.get("newdoc id", document)
        if options.part and document is None:
            raise SemisrlError(
                f"{rows[0][0]}: --part splits by document, and no `# newdoc id` names one"
            )
        if not options.part or part_of(str(document)) == options.part:
            keys = {"id": comments.get("sent_id"), "document": document}
            record = _record(rows, is_annotated=comments.get("propbank") != "no-up")
            record.keys = {name: value for name, value in keys.items() if value}
            yield record


def part_of(document: str) -> str:
    return _PART_OF_TENTH[zlib.crc32(document.encode()) % len(_PART_OF_TENTH)]


def _sentences(path: Path, encoding: str) -> Iterator[tuple[dict[str, str], list[_Row]]]:
    comments: dict[str, str] = {}
    rows: list[_Row] = []
    joined: dict[str, list[str]] = {}
    for place, line in read_lines(path, encoding):
        cells = [cell.strip(" ") for cell in line.rstrip().split("\t")]
        if rows and (line.startswith("#") or cells[0] == "1"):
            yield comments, rows
            comments, rows = {}, []
        if line.startswith("#"):
            name, _, value = line[1:].partition("=")
            comments[name.strip()] = value.strip()
        elif line.strip() and len(cells) <= _MISC:
            raise SemisrlError(
                f"{place}: a row needs 10 columns between tabs, and has {len(cells)}"
            )
        elif "-" in cells[0]:
            joined[cells[0].partition("-")[2]] = cells
        # Multi-word tokens (1-2) and empty nodes (1.1) are no words of the tree.
        elif line.strip() and "." not in cells[0]:
            if cells[0] != str(len(rows) + 1) or not cells[1] or not cells[_HEAD].isdecimal():
                raise SemisrlError(
                    f"{place}: expected word {len(rows) + 1}, with its form and its head"
                )
            rows.append((place, cells))
            if token := joined.pop(cells[0], None):
                _space_as(token, rows)
    if rows:
        yield comments, rows


def _space_as(token: list[str], rows: list[_Row]) -> None:
    """Its words, which end `rows`, get its spacing: "don't." But "im" stays "in dem"."""
    first = token[0].partition("-")[0]
    words = [cells for _, cells in rows[int(first[:9]) - 1 :]] if first.isdecimal() else []
    if "".join(cells[1] for cells in words) == token[1]:
        for cells in words:
            cells[_MISC] = _NO_SPACE
    rows[-1][1][_MISC] = token[_MISC]


def _record(rows: list[_Row], *, is_annotated: bool) -> Record:
    table = [cells for _, cells in rows]
    tree: dict[str, list[Any]] = {
        name: [cells[at] if cells[at] != "_" or name == "words" else "" for cells in table]
        for name, at in _COLUMNS.items()
    }
    tree["heads"] = [
        int(c[_HEAD][:9]) - 1 if int(c[_HEAD][:9]) else at for at, c in enumerate(table)
    ]
    tree["spaces"] = [_NO_SPACE not in cells[_MISC] for cells in table[:-1]] + [False]
    text, offsets = "", []
    for word, is_spaced in zip(tree["words"], tree["spaces"], strict=True):
        offsets.append((len(text), len(text) + len(word)))
        text += word + " " * is_spaced
    is_annotated = is_annotated and any(len(cells) > _SENSE for cells in table)
    frames = list(_frames(rows, offsets)) if is_annotated else []
    return Record(text, frames, is_annotated, details={"tree": tree}, origin=rows[0][0])


def _frames(rows: list[_Row], offsets: list[Offsets]) -> Iterator[FrameAnnotation]:
    targets = [
        at for at, (_, cells) in enumerate(rows) if "".join(cells[_SENSE:][:1]) not in _NOTHING
    ]
    for place, cells in rows if targets else ():
        if len(cells) != _SENSE + 1 + len(targets):
            raise SemisrlError(
                f"{place}: the sentence has {len(targets)} predicates, so a row needs "
                f"{_SENSE + 1 + len(targets)} columns, and this has {len(cells)}"
            )
    for column, target in enumerate(targets, _SENSE + 1):
        pieces, roles = [offsets[target]], list[RoleAnnotation]()
        for (_, cells), word in zip(rows, offsets, strict=True):
            label = cells[column]
            continued = [role for role in roles if f"C-{role.role}" == label]
            if label in ("V", "C-V"):
                pieces.append(word)
            elif continued:
                continued[-1].spans.append(word)
            elif label not in _NOTHING:
                roles.append(RoleAnnotation(label, [word], word))
        place, cells = rows[target]
        yield FrameAnnotation(cells[_SENSE], sorted(set(pieces)), roles, origin=place)
