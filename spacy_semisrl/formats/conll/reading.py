"""Reading CoNLL: a record for each sentence, with its tree and all that writing it back needs."""

import re
import zlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from spacy.parts_of_speech import IDS  # type: ignore[import-not-found]

from ...data.records import Record, sentence_key
from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError, check_choice
from ..offsets import spelled
from ..options import ReadOptions
from ..trees import check_heads
from . import finnish
from .blocks import ARGUMENT_HEADS, ARGUMENT_SPANS, PREDICATE, ConllSentence, blocks
from .layouts import (
    CONLL_2008,
    CONLLU,
    DEPS,
    EMPTY,
    FORM,
    ID,
    LATVIAN,
    LAYOUTS,
    MISC,
    NO_SPACE,
    SESAME,
    SESAME_SENTENCE,
    Layout,
    layout_of,
    rows_of,
)
from .predicates import frames_of

PARTS = ("train", "dev", "test")

_PART_OF_TENTH = ("test", "test", "dev", *["train"] * 7)
# A sentence with no target does not show its layout, so this many are searched for one that does.
_SAMPLE = 500
_OWN_COMMENTS = ("sent_id", "newdoc id", "complete", "unchecked")
_IN_MISC = re.compile(r"(?i)(?:^|\|)([\w:]{0,30}(?:frame|sense|role|arg|pred|srl)[\w:]{0,30})=")
_IN_DEPS = re.compile(r"(?:^|\|)[\d.]+:(\w{0,30}(?:Arg|ARG)|A(?=\d|M-))")


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each sentence of the file, or of its split `options.part`."""
    if options.part is None:
        yield from _read(path, options)
        return
    check_choice("--part", options.part, PARTS)
    # A sentence like "Thank you," occurs in many documents. Only the last split with it keeps it.
    later = PARTS[PARTS.index(options.part) + 1 :]
    silent = replace(options, diagnostics=Diagnostics())
    held_out = {sentence_key(record.text) for record in _read(path, silent, later)} if later else ()
    for record in _read(path, options, [options.part]):
        if sentence_key(record.text) not in held_out:
            yield record


def is_first_row(line: str) -> bool:
    """Return whether a line looks like the first row of a CoNLL sentence."""
    return line.startswith(("1\t", "1-")) and line.count("\t") >= 9


def part_of(document: str) -> str:
    """Return "train", "dev" or "test" for a document's id or text, by its hash, as 7:1:2."""
    return _PART_OF_TENTH[zlib.crc32(document.encode()) % len(_PART_OF_TENTH)]


def _read(path: Path, options: ReadOptions, parts: Collection[str] = ()) -> Iterator[Record]:
    """Yield the records of some splits or of all, merging consecutive copies of a sentence."""
    document = None
    waiting: Record | None = None
    for block, layout in _with_layout(path, options):
        document = block.comment("newdoc id") or _finnish_document(block) or document
        words = sentence_key("".join(row.cells[FORM] for row in block.words)) if parts else ""
        if parts and part_of(document or words) not in parts:
            continue
        with options.skippable("sentence"):
            record = _record(block, layout, options.diagnostics)
            first = block.words[0]
            name = first.cells[SESAME_SENTENCE] if layout is SESAME else block.comment("sent_id")
            keys = {"id": name, "document": document}
            record.keys = {key: value for key, value in keys.items() if value and value != EMPTY}
            is_copy = waiting and (waiting.text, waiting.keys) == (record.text, record.keys)
            if waiting and is_copy and (layout.repeats or (name and record.frames)):
                waiting.frames += record.frames
                continue
            if waiting:
                yield waiting
            waiting = record
    if waiting:
        yield waiting
    if parts and document is None:
        options.diagnostics.add(
            "Files that --part splits by sentence, as no `# newdoc id` names a document", str(path)
        )


def _with_layout(path: Path, options: ReadOptions) -> Iterator[tuple[ConllSentence, Layout]]:
    """Yield each sentence with the file's layout, as detected from the first that shows one."""

    def shown_by(block: ConllSentence) -> Layout | None:
        return layout_of([row.cells for row in block.words])

    sentences = _sound(blocks(path, options.encoding), options)
    sample = list(islice(sentences, _SAMPLE))
    layout = next(filter(None, map(shown_by, sample)), None)
    is_finnish = any(map(finnish.has_senses, sample))
    is_conllu, reported = ".conllu" in path.name.lower(), set[str]()
    for block in chain(sample, sentences):
        layout = layout or shown_by(block)
        is_finnish = is_finnish or finnish.has_senses(block)
        with options.skippable("sentence"):
            if is_finnish and layout is None:
                finnish.move_to_columns(block)
            if unread := sorted(_unread(block, layout) - reported):
                reported.update(unread)
                kind = "Columns and attributes not read as frames"
                options.diagnostics.add(kind, block.words[0].place, ", ".join(unread))
            is_latvian = not is_conllu and len(block.words[0].cells) == LATVIAN.frame_column + 2
            yield block, layout or (LATVIAN if is_latvian and not is_finnish else CONLLU)


def _sound(sentences: Iterator[ConllSentence], options: ReadOptions) -> Iterator[ConllSentence]:
    """Yield the sentences whose rows could all be read. The others are errors, or are left out."""
    for block in sentences:
        if block.fault:
            options.reject(str(block.fault), "sentence")
        else:
            yield block


def _finnish_document(block: ConllSentence) -> str | None:
    """Return the name in the comment ``# doc-name: NAME``, as Turku's treebanks have it."""
    names = (line.partition(":")[2] for line in block.comments if line.startswith("# doc-name:"))
    return next(names, "").strip() or None


def _unread(block: ConllSentence, layout: Layout | None) -> set[str]:
    """Return the names of a sentence's columns and attributes that may hold unread annotation."""
    names = set()
    for row in block.words:
        read = (PREDICATE, ARGUMENT_HEADS, ARGUMENT_SPANS) if PREDICATE in row.named else ()
        names |= {name for name, cell in row.named.items() if cell != EMPTY and name not in read}
        if layout is None:
            names |= {f"{name} in MISC" for name in _IN_MISC.findall(row.cells[MISC])}
            names |= {f"{name} in DEPS" for name in _IN_DEPS.findall(row.cells[DEPS])}
    return names


def _record(block: ConllSentence, layout: Layout, diagnostics: Diagnostics) -> Record:
    """Build the record of one sentence, with its text, frames and tree."""
    for row in block.words:
        if len(row.cells) < layout.frame_column or not row.cells[layout.form].strip():
            raise SemisrlError(
                f"{row.place}: a row of {layout.name} needs {layout.frame_column + 1} columns"
            )
    tree = _tree(block, layout)
    text, offsets = spelled(tree["words"], tree["spaces"])
    first, is_known = block.words[0], block.comment("propbank") != "no-up"
    frames = list(frames_of(block, layout, offsets, diagnostics)) if is_known else []
    has_frames = len(first.cells) > layout.frame_column or PREDICATE in first.named
    is_complete = is_known and has_frames and not layout.repeats
    if declared := block.comment("complete"):
        is_complete = declared == "true"
    details = {"tree": tree} if "heads" in tree else {}
    if layout.name in LAYOUTS:
        details["conll"] = _extra_details(block, layout, tree, text)
    return Record(text, frames, is_complete, details=details, origin=first.place)


def _tree(block: ConllSentence, layout: Layout) -> dict[str, Any]:
    """Return a sentence's validated tree, or only its words and spaces if it has no heads."""
    table = [row.cells for row in block.words]
    tree: dict[str, Any] = {"words": [cells[layout.form] for cells in table]}
    for name, places in layout.tree.items():
        columns = ([cells[at] if cells[at] != EMPTY else "" for cells in table] for at in places)
        tree[name] = next(filter(any, columns), [""] * len(table))
    # spaCy holds only UD's parts of speech and features. `_extra_details` keeps any others.
    pos = tree.get("pos", tree["tags"])
    tree["pos"] = pos if IDS.keys() >= set(pos) else [""] * len(table)
    tree["morphs"] = [
        features if all(pair.count("=") == 1 for pair in features.split("|")) else ""
        for features in tree.get("morphs", [""] * len(table))
    ]
    tree["spaces"] = [*_spaces(block, layout)[:-1], False]
    heads = tree.pop("heads")
    if not any(heads):
        return {name: tree[name] for name in ("words", "spaces")}
    for number, (row, head) in enumerate(zip(block.words, heads, strict=True), 1):
        if not (head.isdecimal() and len(head) < 9 and int(head) <= len(heads)):
            raise SemisrlError(f"{row.place}: expected word {number}, with its form and its head")
    tree["heads"] = [int(head) - 1 if int(head) else at for at, head in enumerate(heads)]
    try:
        check_heads(tree["heads"])
    except ValueError as error:
        raise SemisrlError(f"{block.words[0].place}: the tree is broken: {error}") from None
    return tree


def _spaces(block: ConllSentence, layout: Layout) -> list[bool]:
    """Return whether a space follows each word, by the column MISC or else the comment `text`."""
    words = [row.cells[FORM] for row in block.words]
    if layout is CONLL_2008:
        # The later parts of a word that is split have no form of their own.
        following = (row.cells for row in block.words[1:])
        return [*(row[FORM] != EMPTY or row[layout.form] == EMPTY for row in following), False]
    rows = (*block.words, *(row for _, row in block.others))
    has_only_text = block.comment("text") and all(row.cells[MISC] == EMPTY for row in rows)
    if layout is not CONLLU or has_only_text:
        return _spaces_in(block.comment("text") or "", words) or [True] * len(words)
    spaces = [NO_SPACE not in row.cells[MISC] for row in block.words]
    for at, row in block.others:
        first, _, last = row.cells[ID].partition("-")
        if last and at + 1 == int(first) <= int(last) <= len(words):
            # The words of a multi-word token are joined if they spell it: "don't", not "in dem".
            if "".join(words[at : int(last)]) == row.cells[FORM]:
                spaces[at : int(last)] = [False] * (int(last) - at)
            spaces[int(last) - 1] = NO_SPACE not in row.cells[MISC]
    return spaces


def _spaces_in(text: str, words: list[str]) -> list[bool] | None:
    """Return whether a space follows each word in `text`, or None if the words do not match it."""
    spaces, at = [], 0
    for word in words:
        if not text.startswith(word, at):
            return None
        at = end = at + len(word)
        while text[at : at + 1].isspace():
            at += 1
        spaces.append(at > end)
    return spaces


def _extra_details(
    block: ConllSentence, layout: Layout, tree: dict[str, Any], text: str
) -> dict[str, Any]:
    """Return the columns, rows and comments that writing the tree alone would not restore."""
    given = zip(*(row.cells[: layout.width] for row in block.words), strict=True)
    made = zip(*rows_of(tree, layout), strict=True)
    pairs = enumerate(zip(given, made, strict=True), 1)
    kept = {
        "layout": layout.name,
        "columns": {
            str(at): list(column) for at, (column, from_tree) in pairs if column != from_tree
        },
        "rows": [[at, row.cells[: layout.width]] for at, row in block.others],
        "comments": [
            line
            for line in block.comments
            if line != f"# text = {text}" and line[1:].split("=")[0].strip() not in _OWN_COMMENTS
        ],
    }
    if "heads" not in tree:
        kept["words"] = tree["words"]
    return {name: value for name, value in kept.items() if value}
