"""NEGRA's export format (Brants 1997). Version 4 has a column for lemmas, and 3 has none."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...diagnostics import Diagnostics, quote
from ...errors import SemisrlError, located
from ...files import read_lines
from ..tree import Node, Tree, check_size
from .labels import NOTHING, split_mark, value_of
from .linking import linked
from .losses import Losses

NAME = "export"
FIRST_PHRASE = 500

_FIELD = re.compile(r"\S+", re.ASCII)
# Where tabs separate the columns, a word may hold a space.
_CELL = re.compile(r"\S+(?: \S+)*", re.ASCII)
_NUMBER = re.compile(r"\d{1,9}", re.ASCII)
_OF_SENTENCE = ("editor", "date", "origin")


@dataclass
class _Row:
    """A word or a phrase, which only the whole sentence tells apart: #500 may be a word."""

    place: str
    node: Node
    parent: int
    secondary: list[tuple[str, int]]
    version: int


@dataclass
class _Sentence:
    tree: Tree
    version: int | None
    rows: list[_Row] = field(default_factory=list)


def read(path: Path, encoding: str) -> Iterator[Tree]:
    version = None
    tables: list[str] = []
    comments: list[str] = []
    header = sentence = None
    table_start = ""
    for place, line in read_lines(path, encoding):
        if not (fields := _FIELD.findall(line)):
            continue
        key = fields[0]
        if table_start or (key == "#BOT" and not sentence):
            if key == "#BOS":
                break
            tables.append(line.rstrip())
            table_start, header = "" if key == "#EOT" else table_start or place, None
            continue
        # Without #FORMAT the first word decides, or a lost column would make a lemma the tag.
        is_numbered = key[0] == "#" and key[1:].isdecimal()
        wanted: int | None = sentence.version if sentence and not is_numbered else version
        if sentence and (
            row := _row(line, _CELL, wanted, place) or _row(line, _FIELD, wanted, place)
        ):
            sentence.rows.append(row)
            if not is_numbered:
                sentence.version = row.version
            with located(sentence.tree.origin):
                check_size(len(sentence.rows))
        elif key.startswith("%%"):
            comments.append(line.strip()[2:].strip())
        elif sentence and key == "#EOS":
            if fields[1:2] not in ([], [sentence.tree.id]):
                raise SemisrlError(f"{place}: #EOS {fields[1]} ends #BOS {sentence.tree.id}")
            if comments:
                sentence.tree.attributes["comments"] = "\n".join(comments)
            yield _finished(sentence)
            sentence, comments = None, []
        elif sentence and key == "#BOS":
            break
        elif sentence:
            columns = {3: "5", 4: "6", None: "5 or 6"}[wanted]
            raise SemisrlError(
                f"{place}: a row needs {columns} columns, the last a parent's number, and then a "
                f"function and a number for each secondary edge: {quote(line.strip())}"
            )
        elif key == "#FORMAT" and fields[1:2] in (["3"], ["4"]):
            version = int(fields[1])
        elif key == "#BOS" and len(fields) > 1:
            header = header or ((NAME, "\n".join(tables)) if tables else None)
            sentence = _Sentence(_begun(line, place, header), version)
        else:
            raise SemisrlError(
                f"{place}: expected #BOS and an id, #BOT, or #FORMAT 3 or 4: {quote(line.strip())}"
            )
    if table_start:
        raise SemisrlError(f"{table_start}: the table that starts here has no #EOT")
    if sentence:
        raise SemisrlError(f"{sentence.tree.origin}: the sentence that starts here has no #EOS")
    diagnostics = Diagnostics()
    for comment in comments:
        diagnostics.add("Comments skipped, as no tree follows them", str(path), quote(comment))
    diagnostics.report()


def _begun(line: str, place: str, header: tuple[str, str] | None) -> Tree:
    before, _, comment = line.partition("%%")
    _, *values = _FIELD.findall(before)
    attributes = dict(zip(_OF_SENTENCE, values[1:], strict=False))
    if comment.strip():
        attributes["comment"] = comment.strip()
    return Tree(Node(""), "".join(values[:1]), attributes, place, header)


def _row(line: str, column: re.Pattern[str], version: int | None, place: str) -> _Row | None:
    fields, comment = column.findall(line), ""
    if "%%" in line:
        # The word and its lemma may begin with %% too.
        for at, found in enumerate(column.finditer(line)):
            if at > 4 and found[0].startswith("%%"):
                fields, comment = fields[:at], line[found.start() + 2 :].strip()
                break
    has_lemma = len(fields) % 2 == 0
    if len(fields) < 5 or version not in (None, 3 + has_lemma):
        return None
    # The line of a sentence has five fields too, and a comment may end in a number.
    if fields[0] == "#BOS" and fields[2].isdecimal() and fields[3].isdecimal():
        return None
    if fields[0].startswith("%%") and (" " in fields[0] or f"{fields[0]}\t" not in line):
        return None
    tag, morph, *edges = fields[1 + has_lemma :]
    if " " in "".join([tag, morph, *edges]) or not all(map(_NUMBER.fullmatch, edges[1::2])):
        return None
    (function, parent), *secondary = zip(
        map(value_of, edges[::2]), map(int, edges[1::2]), strict=True
    )
    node = Node(tag, function=function, word=fields[0], morph=value_of(morph))
    node.lemma = value_of(fields[1]) if has_lemma else ""
    node.attributes = {"comment": comment} if comment else None
    return _Row(place, node, parent, secondary, 3 + has_lemma)


def _finished(sentence: _Sentence) -> Tree:
    rows = sentence.rows
    parents = {f"#{number}" for row in rows for _, number in [("", row.parent), *row.secondary]}
    parents.discard("#0")
    phrases: dict[int, Node] = {}
    for row in reversed(rows):
        if (name := str(row.node.word)) in parents:
            parents.remove(name)
            phrases[int(name[1:])] = row.node
            row.node.word = None
            row.node.label, row.node.mark = split_mark(row.node.label)
    words = 0
    for at, row in enumerate(rows):
        if word := row.node.word:
            if at > words and word[0] == "#" and word[1:].isdecimal():
                raise SemisrlError(f"{row.place}: the phrase {word} has no words, or comes twice")
            row.node.position, words = words, words + 1
        for number in [row.parent] * bool(row.parent) + [number for _, number in row.secondary]:
            if number not in phrases:
                raise SemisrlError(f"{row.place}: the sentence has no phrase #{number}")
        if row.parent:
            phrases[row.parent].children.append(row.node)
        row.node.secondary = tuple((label, phrases[number]) for label, number in row.secondary)
    with located(sentence.tree.origin):
        sentence.tree.root = linked([row.node for row in rows])
    return sentence.tree


def lines(trees: Iterable[Tree], losses: Losses, *, version: int) -> Iterator[str]:
    yield f"#FORMAT {version}"
    header = None
    for number, tree in enumerate(trees):
        if not number and tree.header and tree.header[0] == NAME:
            header = tree.header
            yield header[1]
        if tree.header != header:
            losses.drop(tree, "header")
        if version == 3:
            losses.drop(tree, "lemmas")
        yield from _sentence_lines(tree, losses, version)


def _sentence_lines(tree: Tree, losses: Losses, version: int) -> Iterator[str]:
    # TIGER-XML calls sentence 12 s12.
    wanted = re.sub(r"^s(?=\d+$)", "", tree.id) if _FIELD.fullmatch(tree.id) else ""
    name = losses.unique_id("" if "%%" in wanted else wanted, "", tree)
    own = tree.attributes
    given = [key for key in _OF_SENTENCE if _NUMBER.fullmatch(own.get(key, "").lstrip("-"))]
    losses.drop_attributes(tree, tree, but=(*given, "comment", "comments"))
    if "comments" in own:
        yield from (f"%% {comment}" for comment in own["comments"].splitlines())
    details = [own[key] if key in given else "0" for key in _OF_SENTENCE if given]
    yield " ".join(["#BOS", name, *details, *_comment(own)])

    # A phrase must have a higher number than its children.
    phrases = [node for top in tree.parentless for node in top.phrases()]
    numbers = {node: number for number, node in enumerate(phrases, FIRST_PHRASE)}
    parents = {child: numbers[phrase] for phrase in phrases for child in phrase.children}
    nodes = [*tree.words(), *phrases]
    losses.drop_attributes(tree, *nodes, but=("comment",))
    for node in nodes:
        columns = [node.word or f"#{numbers[node]}", *[node.lemma] * (version == 4)]
        columns += [node.label + node.mark, node.morph, node.function, str(parents.get(node, 0))]
        for function, parent in node.secondary:
            if parent in numbers:
                columns += [function, str(numbers[parent])]
            else:
                losses.add("a secondary edge to what is no phrase", tree)
        cells = [losses.unspaced(column, tree) or NOTHING for column in columns]
        yield "\t".join([*cells, *_comment(node.attributes or {})])
    yield f"#EOS {name}"


def _comment(attributes: dict[str, str]) -> list[str]:
    return ["%% " + " ".join(attributes["comment"].splitlines())] if "comment" in attributes else []
