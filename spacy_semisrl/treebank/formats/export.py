"""Reading and writing NEGRA's export format (Brants 1997). Version 4 adds a lemma column to 3."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ...files import read_lines
from ...util.diagnostics import Diagnostics, quote
from ...util.errors import SemisrlError, located
from ..node import Node
from ..tree import Tree
from ..validation import MAX_NODES
from .bracketing import without_spaces
from .labels import NO_VALUE, split_mark, value_or_empty
from .linking import ReadResult, find_root, tree_or_error
from .losses import Losses

NAME = "export"
FIRST_PHRASE = 500

_FIELD = re.compile(r"\S+", re.ASCII)
# Where tabs separate the columns, a word may hold a space.
_CELL = re.compile(r"\S+(?: \S+)*", re.ASCII)
_NUMBER = re.compile(r"\d{1,9}", re.ASCII)
_BOS_FIELDS = ("editor", "date", "origin")


@dataclass
class _ExportRow:
    """One line of a sentence: a word or a phrase.

    Which of the two is known only at the end of the sentence, since "#500" may also be a word.
    """

    origin: str
    node: Node
    parent: int
    secondary: list[tuple[str, int]]
    version: int


@dataclass
class _ExportSentence:
    """A sentence that is being read: its tree, still without nodes, and its rows so far."""

    tree: Tree
    version: int | None
    rows: list[_ExportRow] = field(default_factory=list)


def read(path: Path, encoding: str, diagnostics: Diagnostics) -> Iterator[ReadResult]:
    """Yield the trees of a file in export format, version 3 or 4."""
    version = None
    tables: list[str] = []
    comments: list[str] = []
    header = sentence = None
    table_start, is_skipping = "", False
    for origin, line in read_lines(path, encoding):
        if not (fields := _FIELD.findall(line)):
            continue
        key = fields[0]
        if key != "#BOS" and (table_start or (key == "#BOT" and not sentence)):
            tables.append(line.rstrip())
            table_start, header = "" if key == "#EOT" else table_start or origin, None
            continue
        if sentence and _add_row(sentence, line, key, version, origin):
            continue
        flaw = ""
        if key.startswith("%%"):
            comments.append(line.strip()[2:].strip())
        elif key == "#BOS" and len(fields) > 1:
            yield from _unfinished(table_start, sentence)
            header = header or ((NAME, "\n".join(tables)) if tables else None)
            sentence = _ExportSentence(_start_tree(line, origin, header, diagnostics), version)
            table_start, is_skipping = "", False
        elif is_skipping:
            is_skipping = key != "#EOS"
        elif sentence and key == "#EOS" and fields[1:2] in ([], [sentence.tree.id]):
            if comments:
                sentence.tree.attributes["comments"] = "\n".join(comments)
            yield tree_or_error(_build_tree, sentence)
            sentence, comments = None, []
        elif sentence and key == "#EOS":
            flaw = f"#EOS {fields[1]} ends #BOS {sentence.tree.id}"
        elif sentence and len(sentence.rows) >= MAX_NODES:
            flaw = f"a tree may have at most {MAX_NODES:,} nodes"
        elif sentence:
            columns = {3: "5", 4: "6", None: "5 or 6"}[_row_version(sentence, key, version)]
            flaw = (
                f"a row needs {columns} columns, the last a parent's number, and then a "
                f"function and a number for each secondary edge: {quote(line.strip())}"
            )
        elif key == "#FORMAT" and fields[1:2] in (["3"], ["4"]):
            version = int(fields[1])
        else:
            flaw = f"expected #BOS and an id, #BOT, or #FORMAT 3 or 4: {quote(line.strip())}"
        if flaw:
            yield SemisrlError(f"{origin}: {flaw}")
            sentence, comments, is_skipping = None, [], key != "#EOS"
    yield from _unfinished(table_start, sentence)
    for comment in comments:
        diagnostics.add("Comments skipped, as no tree follows them", str(path), quote(comment))


def _unfinished(table_start: str, sentence: _ExportSentence | None) -> Iterator[SemisrlError]:
    """Yield an error for a table or a sentence that has begun and not ended."""
    if table_start:
        yield SemisrlError(f"{table_start}: the table that starts here has no #EOT")
    if sentence:
        yield SemisrlError(f"{sentence.tree.origin}: the sentence that starts here has no #EOS")


def _is_numbered(key: str) -> bool:
    return key[0] == "#" and key[1:].isdecimal()


def _row_version(sentence: _ExportSentence, key: str, version: int | None) -> int | None:
    """Return the version that a row must be in, given its first column and the file's version."""
    # Without #FORMAT, a sentence's first word sets the version for its other words.
    # Otherwise a row with a missing column would silently have its lemma read as its tag.
    return version if _is_numbered(key) else sentence.version


def _add_row(
    sentence: _ExportSentence, line: str, key: str, version: int | None, origin: str
) -> bool:
    """Add a line to a sentence if it is a row and there is room, and return whether it was."""
    expected = _row_version(sentence, key, version)
    row = _parse_row(line, _CELL, expected, origin) or _parse_row(line, _FIELD, expected, origin)
    if not row or len(sentence.rows) >= MAX_NODES:
        return False
    sentence.rows.append(row)
    if not _is_numbered(key):
        sentence.version = row.version
    return True


def _start_tree(
    line: str, origin: str, header: tuple[str, str] | None, diagnostics: Diagnostics
) -> Tree:
    """Return a tree without nodes that has the id and attributes of a #BOS line."""
    before, _, comment = line.partition("%%")
    _, *values = _FIELD.findall(before)
    attributes = dict(zip(_BOS_FIELDS, values[1:], strict=False))
    if further := values[1 + len(_BOS_FIELDS) :]:
        diagnostics.add("Further columns of #BOS skipped", origin, quote(" ".join(further)))
    if comment.strip():
        attributes["comment"] = comment.strip()
    return Tree(Node(""), "".join(values[:1]), attributes, origin, header)


def _parse_row(
    line: str, column: re.Pattern[str], version: int | None, origin: str
) -> _ExportRow | None:
    """Parse a line as a word or phrase, or return None if it is not a row of this version."""
    fields, comment = column.findall(line), ""
    if "%%" in line:
        # The word and its lemma may begin with %% too.
        for index, match in enumerate(column.finditer(line)):
            if index > 4 and match[0].startswith("%%"):
                fields, comment = fields[:index], line[match.start() + 2 :].strip()
                break
    has_lemma = len(fields) % 2 == 0
    row_version = 4 if has_lemma else 3
    if len(fields) < 5 or version not in (None, row_version):
        return None
    # A #BOS line has five fields too, and a comment line may end in a number: neither is a row.
    if fields[0] == "#BOS" and fields[2].isdecimal() and fields[3].isdecimal():
        return None
    if fields[0].startswith("%%") and (" " in fields[0] or f"{fields[0]}\t" not in line):
        return None
    tag, morph, *edges = fields[2:] if has_lemma else fields[1:]
    if " " in "".join([tag, morph, *edges]) or not all(map(_NUMBER.fullmatch, edges[1::2])):
        return None
    (function, parent), *secondary = zip(
        map(value_or_empty, edges[::2]), map(int, edges[1::2]), strict=True
    )
    node = Node(tag, function=function, word=fields[0], morph=value_or_empty(morph))
    node.lemma = value_or_empty(fields[1]) if has_lemma else ""
    node.attributes = {"comment": comment} if comment else None
    return _ExportRow(origin, node, parent, secondary, row_version)


def _build_tree(sentence: _ExportSentence) -> Tree:
    """Link the rows of a sentence by their parent numbers, and return the tree."""
    rows = sentence.rows
    parents = {f"#{row.parent}" for row in rows}
    parents |= {f"#{n}" for row in rows for _, n in row.secondary if n >= FIRST_PHRASE}
    parents.discard("#0")
    phrases: dict[int, Node] = {}
    for row in reversed(rows):
        if (name := str(row.node.word)) in parents:
            parents.remove(name)
            phrases[int(name[1:])] = row.node
            row.node.word = None
            row.node.label, row.node.mark = split_mark(row.node.label)
    # A secondary edge may lead to a word. As 0 is the root, the words count from 1.
    words = [row.node for row in rows if row.node.word]
    targets = dict(enumerate(words[: FIRST_PHRASE - 1], 1)) | phrases
    word_count = 0
    for index, row in enumerate(rows):
        if word := row.node.word:
            if index > word_count and _is_numbered(word):
                raise SemisrlError(f"{row.origin}: the phrase {word} has no words, or comes twice")
            row.node.position, word_count = word_count, word_count + 1
        missing = [row.parent] if row.parent and row.parent not in phrases else []
        if missing := missing + [number for _, number in row.secondary if number not in targets]:
            raise SemisrlError(f"{row.origin}: the sentence has no phrase #{missing[0]}")
        if row.parent:
            phrases[row.parent].children.append(row.node)
        row.node.secondary = tuple((label, targets[number]) for label, number in row.secondary)
    with located(sentence.tree.origin):
        sentence.tree.root = find_root([row.node for row in rows])
    return sentence.tree


def lines(trees: Iterable[Tree], losses: Losses, *, version: int) -> Iterator[str]:
    """Yield the lines of an export file, and record in `losses` what it cannot represent."""
    yield f"#FORMAT {version}"
    header = None
    for number, tree in enumerate(trees):
        if not number and tree.header and tree.header[0] == NAME:
            header = tree.header
            yield header[1]
        if tree.header != header:
            losses.add_dropped(tree, "header")
        if version == 3:
            losses.add_dropped(tree, "lemmas")
        yield from _sentence_lines(tree, losses, version)


def _sentence_lines(tree: Tree, losses: Losses, version: int) -> Iterator[str]:
    """Yield the lines of one sentence, from its comments and #BOS to its #EOS."""
    # TIGER-XML calls sentence 12 s12.
    preferred_id = re.sub(r"^s(?=\d+$)", "", tree.id) if _FIELD.fullmatch(tree.id) else ""
    sentence_id = losses.unique_id("" if "%%" in preferred_id else preferred_id, "", tree)
    attributes = tree.attributes
    numeric_fields = [
        key for key in _BOS_FIELDS if _NUMBER.fullmatch(attributes.get(key, "").lstrip("-"))
    ]
    losses.add_dropped_attributes(tree, tree, keep=(*numeric_fields, "comment", "comments"))
    if "comments" in attributes:
        yield from (f"%% {comment}" for comment in attributes["comments"].splitlines())
    details = [
        attributes[key] if key in numeric_fields else "0" for key in _BOS_FIELDS if numeric_fields
    ]
    yield " ".join(["#BOS", sentence_id, *details, *_comment_column(attributes)])

    # A phrase must have a higher number than its children.
    phrases = [node for top in tree.parentless for node in top.phrases()]
    numbers = {node: number for number, node in enumerate(phrases, FIRST_PHRASE)}
    parents = {child: numbers[phrase] for phrase in phrases for child in phrase.children}
    nodes = [*tree.words(), *phrases]
    losses.add_dropped_attributes(tree, *nodes, keep=("comment",))
    on_change = partial(losses.add_change, tree)
    for node in nodes:
        columns = [node.word or f"#{numbers[node]}"]
        if version == 4:
            columns.append(node.lemma)
        columns += [node.label + node.mark, node.morph, node.function, str(parents.get(node, 0))]
        for function, parent in node.secondary:
            if parent in numbers:
                columns += [function, str(numbers[parent])]
            elif parent.is_word and parent.position + 1 < FIRST_PHRASE:
                columns += [function, str(parent.position + 1)]
            else:
                losses.add_loss("a secondary edge to the root, or to a word past 499", tree)
        cells = [without_spaces(column, on_change) or NO_VALUE for column in columns]
        yield "\t".join([*cells, *_comment_column(node.attributes or {})])
    yield f"#EOS {sentence_id}"


def _comment_column(attributes: dict[str, str]) -> list[str]:
    """Return the trailing %% comment of a line as a list of one column, or of none."""
    return ["%% " + " ".join(attributes["comment"].splitlines())] if "comment" in attributes else []
