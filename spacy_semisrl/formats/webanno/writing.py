"""Writing WebAnno: frames go on the layer that they were read from, or on INCEpTION's SemPred."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ...data.frames import UNNAMED
from ...data.records import Offsets, Record
from ...files import replacing
from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError
from ..documents import marked_name, needs_review, one_document, with_file_names
from ..links import links_of, report_misleading_roles
from ..losses import report_losses
from ..offsets import to_file_offsets, wide_characters
from ..tokens import Tokens, joined_over, pieces_of, sentences_of, without_space
from .layers import FORMAT, UNTYPED

_PACKAGE = "de.tudarmstadt.ukp.dkpro.core.api.semantics.type"
_FRAMES, _FILLERS = f"{_PACKAGE}.SemPred", f"{_PACKAGE}.SemArg"
# The layer, the feature that names the frame, the slot feature, and its fillers' layer
_BUILT_IN = (_FRAMES, "category", f"ROLE_{_FRAMES}:arguments_{_FILLERS}Link", _FILLERS)
# A longer line is cut into sentences.
_LONGEST_LINE = 500
_ESCAPES = {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\f": r"\f", "\b": r"\b"}


def write_document(records: Iterable[Record], path: Path, diagnostics: Diagnostics) -> None:
    """Write all records as the paragraphs of one file."""
    reported = (_with_losses_reported(record, diagnostics) for record in records)
    document = one_document(reported, diagnostics)
    if not document.text.strip():
        raise SemisrlError("there is no text to write, and INCEpTION cannot open an empty document")
    with replacing(path) as scratch:
        _write(document, scratch, diagnostics)


def write_folder(records: Iterable[Record], folder: Path, diagnostics: Diagnostics) -> None:
    """Write a .tsv file for each record that has a text."""
    for name, record in with_file_names(records):
        if not record.text.strip():
            diagnostics.add("Records with no text, which INCEpTION cannot open", record.origin)
            continue
        _with_losses_reported(record, diagnostics)
        _write(record, folder / f"{name}.tsv", diagnostics)


def _with_losses_reported(record: Record, diagnostics: Diagnostics) -> Record:
    """Warn about what WebAnno cannot hold of a record, and return the record."""
    report_losses(record, "WebAnno", diagnostics, {"unchecked"})
    report_misleading_roles(record, diagnostics)
    return record


def _write(record: Record, path: Path, diagnostics: Diagnostics) -> None:
    path.write_bytes("".join(f"{line}\n" for line in _lines(record, diagnostics)).encode())


def _layer_for(record: Record) -> tuple[str | None, ...]:
    """Return the layer names that the record was read with, if usable, or else _BUILT_IN."""
    match record.details.get("webanno"):
        case [str(layer), str() | None as feature, str(slot), str(filler)] if filler != layer:
            is_plain = all(
                name.isprintable() and "|" not in name
                for name in (layer, feature or "", slot, filler)
            )
            names = {(frame.frame, needs_review(frame)) for frame in record.frames}
            if is_plain and (feature or names <= {(layer.rpartition(".")[2], False)}):
                return layer, feature, slot, filler
    return _BUILT_IN


def _lines(record: Record, diagnostics: Diagnostics) -> Iterator[str]:
    """Yield the lines of a record's file: the header, and each sentence's text and token rows."""
    layer, feature, slot, filler = _layer_for(record)
    yield f"{FORMAT}.3"
    yield f"#T_SP={_FILLERS if filler == UNTYPED else filler}|"
    yield "#T_SP=" + "|".join(filter(None, (layer, slot, filler, feature)))
    yield ""
    text, in_utf16 = record.text, to_file_offsets(wide_characters(record.text))
    tokens = Tokens(replace(record, details={}))
    sentences = [tokens.at(sentence) for sentence in _sentences(record, tokens, diagnostics)]
    ids = [f"{s}-{t}" for s, words in enumerate(sentences, 1) for t in range(1, len(words) + 1)]
    cells = _cells(record, tokens, ids)
    for words in sentences:
        yield ""
        whole = text[tokens.offsets[words[0]][0] : tokens.offsets[words[-1]][1]]
        for line in whole.split("\n"):
            yield "#Text=" + _escaped(line, r"[\\\x00-\x0a\x0c-\x1f]")
        for word in words:
            offsets = "-".join(str(in_utf16(at)) for at in tokens.offsets[word])
            values = ("|".join(stack) or "_" for stack in cells[word][: 3 + bool(feature)])
            yield "\t".join(
                [ids[word], offsets, _escaped(text[slice(*tokens.offsets[word])]), *values, ""]
            )


def _sentences(record: Record, tokens: Tokens, diagnostics: Diagnostics) -> list[Offsets]:
    """Return the offsets of the sentences to write: the lines, with long ones split.

    Lines are preferred because the space between two sentences is read back as line breaks.
    """
    text, parts = record.text, list[Offsets]()
    for line in re.finditer(r"[^\n]+", text):
        if len(line[0]) <= _LONGEST_LINE:
            parts += filter(None, [without_space(text, line.span())])
        else:
            parts += [
                (line.start() + a, line.start() + b) for a, b in sentences_of(Record(line[0]))
            ]
    pieces = (without_space(text, piece) for frame in record.frames for piece in pieces_of(frame))
    sentences = joined_over(parts, [*filter(None, pieces), *tokens.offsets])
    gaps = (text[a:b] for (_, a), (b, _) in pairwise([(0, 0), *sentences]))
    if any(gap.strip("\n") for gap in gaps) or text != text.rstrip():
        diagnostics.add("Records that lose the kind of space around their sentences", record.origin)
    return sentences


def _cells(record: Record, tokens: Tokens, ids: list[str]) -> list[list[list[str]]]:
    """Return, for each token, its values in four columns: filler, roles, links and frame name."""
    cells: list[list[list[str]]] = [[[], [], [], []] for _ in ids]
    fillers: dict[range, int] = {}

    def filler(piece: Offsets) -> str:
        """Return the reference to a filler, adding its annotation to the cells if it is new."""
        if (words := tokens.at(piece)) not in fillers:
            fillers[words] = len(record.frames) + len(fillers) + 1
            for word in words:
                cells[word][0].append(f"*[{fillers[words]}]")
        return f"{ids[words[0]]}[{fillers[words]}]"

    for number, frame in enumerate(record.frames, 1):
        links = [(label, piece) for label, piece, _ in links_of(frame)]
        roles = ";".join(_name(name) for name, _ in links) or "_"
        targets = ";".join(filler(piece) for _, piece in links) or "*"
        name = marked_name(frame)
        values = (
            f"{roles}[{number}]",
            targets,
            f"{'*' if name == UNNAMED else _name(name)}[{number}]",
        )
        for word in tokens.at(frame.target[0]):
            for stack, value in zip(cells[word][1:], values, strict=True):
                stack.append(value)
    return cells


def _name(name: str) -> str:
    """Escape a name. INCEpTION takes any separator after a backslash for an escaped one."""
    return _escaped(f"{name} " if name.endswith("\\") else name)


def _escaped(text: str, reserved: str = r"[\\\[\]|_;*\t\n]|->") -> str:
    """Escape the `reserved` characters with a backslash."""
    return re.sub(reserved, lambda found: _ESCAPES.get(found[0], f"\\{found[0]}"), text)
