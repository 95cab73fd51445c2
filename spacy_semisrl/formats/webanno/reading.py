"""Reading WebAnno: annotations with slot features, or with relations, become frames."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...data.records import FrameAnnotation, Offsets, Record
from ...files import read_lines
from ...util.diagnostics import Diagnostics, quote
from ...util.errors import SemisrlError
from ..documents import sorted_and_checked
from ..links import Link, frame_from
from ..offsets import from_file_offsets, wide_characters
from ..options import ReadOptions
from ..relations.arrows import mark_targets
from ..relations.graph import frames_of
from ..relations.spans import LabeledSpan, SpanGraph, SpanRelation
from ..tokens import without_space
from .layers import FORMAT, UNTYPED, Layer, SlotFeature, choose_layer, choose_relations, layer_from

MAX_GAP = 1_000_000

_UNIT = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,10})-(\d{1,10})\t", re.ASCII)
_ID = re.compile(r"((?:\\.|[^\\\[])*)\[(\d+)\]")
# The row at which a relation starts, and perhaps the ids of its two ends, with 0 for none
_START = re.compile(r"([\d.-]+)(?:\[(\d+)_(\d+)\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_NOTHING = ("_", "*", "")


@dataclass
class _TokenRow:
    """The row of a token or sub-token. Offsets are in UTF-16 units until `_align_offsets` runs."""

    place: str
    cells: list[str]
    start: int
    end: int


@dataclass
class _WebAnnoSentence:
    """A sentence's #Text= lines and its token rows."""

    lines: list[str] = field(default_factory=list)
    units: list[_TokenRow] = field(default_factory=list)


@dataclass(eq=False)
class _SpanAnnotation:
    """One annotation of a span layer.

    `values` has its part of each of its layer's cells, by column. `kind` joins the values of its
    plain features, and `is_used` is set when it fills a role.
    """

    place: str
    values: dict[int, str]
    start: int
    end: int
    kind: str
    is_used: bool = False


def is_header(line: str) -> bool:
    """Return whether a line is the header of WebAnno TSV, of any version."""
    return line.startswith("#FORMAT=WebAnno")


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield one record for a file, with the frames of the chosen layer."""
    with options.skippable():
        yield _document(path, options)


def _document(path: Path, options: ReadOptions) -> Record:
    """Return the record of a file, and warn about the layers that are not read."""
    layers, sentences = _parse_file(path, options.encoding)
    text, bounds = _text_of(sentences)
    diagnostics = options.diagnostics
    record = Record(text, keys={"id": Path(path.name.removesuffix(".gz")).stem}, origin=str(path))
    span_layers = [layer for layer in layers if layer.is_span]
    if pair := choose_relations(layers, options.layer, str(path)):
        graph = _SpanIndex(span_layers, sentences, text).graph(*pair[0], *pair[1], diagnostics)
        graph.origin = str(path)
        mark_targets([graph], options)
        record.frames = list(frames_of(graph, diagnostics))
        is_annotated, used = bool(graph.spans), {layer.name for layer, _ in pair}
    elif choice := choose_layer(layers, options.layer, str(path)):
        layer, feature = choice
        spans = _SpanIndex(span_layers, sentences, text)
        record.frames = list(spans.frames(layer, feature, diagnostics))
        slot = layer.slots[0] if layer.slots else None
        record.details["webanno"] = [layer.name, feature, *(slot[:2] if slot else ())]
        is_annotated, used = bool(record.frames), {layer.name, *(s.filler for s in layer.slots)}
    else:
        wanted = options.layer or "with slot features or relations (--layer names any other)"
        has = ", ".join(layer.short_name for layer in layers) or "none"
        diagnostics.add(f"Files with no layer {wanted}", str(path), f"it has {has}")
        return record
    if others := [other.short_name for other in layers if other.name not in used]:
        diagnostics.add("Files with layers that are not read", str(path), ", ".join(others))
    record.complete = options.is_complete(str(path), is_annotated=is_annotated)
    return sorted_and_checked(record, bounds, diagnostics)


def _parse_file(path: Path, encoding: str) -> tuple[list[Layer], list[_WebAnnoSentence]]:
    """Parse a file into the layers of its header and its sentences."""
    lines = (pair for pair in read_lines(path, encoding) if pair[1].strip())
    place, line = next(lines, (f"{path}:1", ""))
    if not line.startswith(FORMAT):
        raise SemisrlError(f"{place}: not WebAnno TSV 3, which begins with {FORMAT}")
    layers: list[Layer] = []
    sentences: list[_WebAnnoSentence] = []
    width = 3
    for place, line in lines:
        if line.startswith(("#T_SP=", "#T_RL=", "#T_CH=")) and not sentences:
            layers.append(layer_from(line.strip(), width, place))
            width = layers[-1].columns.stop
        elif line.startswith("#Text="):
            if not sentences or sentences[-1].units:
                sentences.append(_WebAnnoSentence())
            sentences[-1].lines.append(line[len("#Text=") :].rstrip("\n"))
        elif not line.startswith("#"):
            cells, found = line.rstrip("\n").split("\t"), _UNIT.match(line)
            if not (found and sentences and int(found[2]) <= int(found[3])):
                raise SemisrlError(
                    f"{place}: expected #Text=, or after it a row like 1-2  4-8  word"
                )
            if len(line.rstrip().split("\t")) != width and (layers or "".join(cells[3:]).strip()):
                raise SemisrlError(f"{place}: the header's layers need {width} columns in a row")
            cells[3:] = map(str.strip, cells[3:])
            sentences[-1].units.append(_TokenRow(place, cells, int(found[2]), int(found[3])))
    return layers, [sentence for sentence in sentences if sentence.units]


def _text_of(sentences: list[_WebAnnoSentence]) -> tuple[str, list[Offsets]]:
    """Return the document's text, and the offsets of its sentences.

    The file has only the length of what lies between sentences, so that is filled with line breaks.
    """
    parts: list[str] = []
    bounds, at, units = [], 0, 0
    for sentence in sentences:
        first, last = sentence.units[0], max(unit.end for unit in sentence.units)
        if not 0 <= (gap := first.start - units) <= MAX_GAP:
            raise SemisrlError(
                f"{first.place}: a sentence must begin from 0 to {MAX_GAP:,} characters "
                "after the end of the one before"
            )
        text = _align_offsets(sentence, at + gap)
        parts += "\n" * gap, text
        bounds.append((at + gap, at := at + gap + len(text)))
        units = last
    return "".join(parts), bounds


def _align_offsets(sentence: _WebAnnoSentence, at: int) -> str:
    """Return a sentence's text, and convert its rows' offsets to characters counted from `at`."""
    first = sentence.units[0].start
    # An editor may have added spaces to the lines.
    for lines in sentence.lines, map(str.rstrip, sentence.lines):
        text = _unescaped("\n".join(lines))
        move = from_file_offsets(wide_characters(text))
        moved = [(move(unit.start - first), move(unit.end - first)) for unit in sentence.units]
        wrong = [
            (unit, text[start:end])
            for unit, (start, end) in zip(sentence.units, moved, strict=True)
            if start < 0
            or end > len(text)
            or text[start:end].strip()
            not in (unit.cells[2].strip(), _unescaped(unit.cells[2]).strip())
        ]
        if not wrong:
            for unit, (start, end) in zip(sentence.units, moved, strict=True):
                unit.start, unit.end = at + start, at + end
            return text[: max(end for _, end in moved)]
    unit, words = wrong[0]
    raise SemisrlError(
        f"{unit.place}: the text has {quote(words)} at these offsets, not {quote(unit.cells[2])}; "
        "they must count units of UTF-16"
    )


class _SpanIndex:
    """An index of the span layers' annotations.

    An annotation over several tokens has the same id, such as [4], on each of their rows.
    """

    def __init__(self, layers: list[Layer], sentences: list[_WebAnnoSentence], text: str) -> None:
        self._text = text
        self._of_layer: dict[str, list[_SpanAnnotation]] = {layer.name: [] for layer in layers}
        self._with_id: dict[tuple[str, str], _SpanAnnotation] = {}
        self._at_unit: dict[tuple[str, str], _SpanAnnotation] = {}
        self._units = {unit.cells[0]: unit for sentence in sentences for unit in sentence.units}
        for layer in layers:
            for unit in self._units.values():
                self._add(layer, unit)

    def _add(self, layer: Layer, unit: _TokenRow) -> None:
        """Index the annotations that a layer has on one row, extending those that began earlier."""
        stacks = {at: _split(unit.cells[at], "|") for at in layer.columns if unit.cells[at] != "_"}
        fillers = {slot.column + 1 for slot in layer.slots}
        for level in range(max(map(len, stacks.values()), default=0)):
            values = {at: stack[level] for at, stack in stacks.items() if level < len(stack)}
            ids = (
                _with_id(_split(value, ";")[-1])[1]
                for at, value in values.items()
                if at not in fillers
            )
            number = next(filter(None, ids), "")
            annotation = self._with_id.get((layer.name, number)) if number else None
            if annotation:
                annotation.start = min(annotation.start, unit.start)
                annotation.end = max(annotation.end, unit.end)
            else:
                kind = " ".join(
                    filter(None, (_value(values.get(at, "")) for at in layer.features.values()))
                )
                annotation = _SpanAnnotation(unit.place, values, unit.start, unit.end, kind)
                self._of_layer[layer.name].append(annotation)
                self._with_id[layer.name, number] = self._with_id[UNTYPED, number] = annotation
            self._at_unit.setdefault((layer.name, unit.cells[0]), annotation)

    def frames(
        self, layer: Layer, feature: str | None, diagnostics: Diagnostics
    ) -> Iterator[FrameAnnotation]:
        """Yield a frame for each annotation of a layer, named by `feature` or else by the layer."""
        for annotation in self._of_layer[layer.name]:
            target = without_space(self._text, (annotation.start, annotation.end))
            if target is None:
                diagnostics.add("Frames left out, as their target has no words", annotation.place)
                continue
            name, keys = _label_and_keys(annotation, layer, feature)
            links = [link for slot in layer.slots for link in self._links(annotation, slot, layer)]
            frame = frame_from(name, target, links, annotation.place)
            frame.keys |= keys
            yield frame
        for name in {slot.filler for slot in layer.slots} - {layer.name}:
            for annotation in self._of_layer.get(name, ()):
                if not annotation.is_used:
                    diagnostics.add("Annotations not read, as they fill no role", annotation.place)

    def _links(self, host: _SpanAnnotation, slot: SlotFeature, layer: Layer) -> Iterator[Link]:
        """Yield the role name, filler offsets and keys for each slot of an annotation."""
        roles, fillers = (_split(host.values.get(slot.column + at, ""), ";") for at in (0, 1))
        if fillers[0] in _NOTHING and not fillers[1:]:
            return
        if len(roles) != len(fillers):
            raise SemisrlError(f"{host.place}: {len(roles)} roles have {len(fillers)} fillers")
        for role, filler in zip(roles, fillers, strict=True):
            unit, number = _with_id(filler)
            if number:
                found = self._with_id.get((slot.filler, number)) or self._with_id.get(
                    (UNTYPED, number)
                )
            else:
                found = self._at_unit.get((slot.filler, unit))
            span = found or (None if number else self._units.get(unit))
            if span is None:
                raise SemisrlError(f"{host.place}: no annotation is {quote(filler)}")
            keys = {"slot": slot.name} if layer.slots[1:] else {}
            if found:
                found.is_used = True
                keys |= {"type": found.kind} if found.kind else {}
            piece = without_space(self._text, (span.start, span.end))
            yield _value(role).strip() or slot.name, piece, keys

    def graph(
        self,
        layer: Layer,
        feature: str | None,
        relations: Layer,
        role_feature: str | None,
        diagnostics: Diagnostics,
    ) -> SpanGraph:
        """Return the annotations of a span layer, and the relations of another between them."""
        spans: dict[_SpanAnnotation, LabeledSpan] = {}
        for annotation in self._of_layer[layer.name]:
            if offsets := without_space(self._text, (annotation.start, annotation.end)):
                label, keys = _label_and_keys(annotation, layer, feature)
                spans[annotation] = LabeledSpan(offsets, label, keys=keys, origin=annotation.place)
        graph = SpanGraph(self._text, list(spans.values()))
        for unit in self._units.values():
            if (cell := unit.cells[relations.columns[-1]]) in _NOTHING:
                continue
            starts = _split(cell, "|")
            roles = [relations.short_name] * len(starts)
            if role_feature:
                roles = list(map(_value, _split(unit.cells[relations.features[role_feature]], "|")))
            if len(roles) != len(starts):
                raise SemisrlError(
                    f"{unit.place}: {len(starts)} relations have {len(roles)} labels"
                )
            for role, start in zip(roles, starts, strict=True):
                head, child = map(spans.get, self._ends(layer, start, unit))
                if head and child and role.strip():
                    graph.relations.append(SpanRelation(head, child, role))
                else:
                    kind = "Relations not read, as they have no label or an end has no words"
                    diagnostics.add(kind, unit.place)
        return graph

    def _ends(self, layer: Layer, start: str, unit: _TokenRow) -> list[_SpanAnnotation]:
        """Return the two annotations of a relation that ends on a row, and starts at `start`."""
        row, *ids = found.groups() if (found := _START.fullmatch(start)) else ("", None, None)
        ends = [
            self._at_unit.get((layer.name, name))
            if number in (None, "0")
            else self._with_id.get((layer.name, str(number)))
            for name, number in zip((row, unit.cells[0]), ids, strict=True)
        ]
        if None in ends:
            raise SemisrlError(
                f"{unit.place}: the relation from {quote(start)} does not join two annotations "
                f"of {layer.short_name}"
            )
        return list(filter(None, ends))


def _label_and_keys(
    annotation: _SpanAnnotation, layer: Layer, feature: str | None
) -> tuple[str, dict[str, Any]]:
    """Return the value of `feature` or else the layer's name, and the other features as keys."""
    values = {name: _value(annotation.values.get(at, "")) for name, at in layer.features.items()}
    label = values.pop(feature) if feature else layer.short_name
    others = {name: value for name, value in values.items() if value}
    return label, {"attributes": others} if others else {}


def _split(cell: str, separator: str) -> list[str]:
    """Split a cell at each separator that is not escaped."""
    parts: list[list[str]] = [[]]
    for piece in re.findall(r"\\.|[|;]|[^\\|;]+|\\", cell):
        if piece == separator:
            parts.append([])
        else:
            parts[-1].append(piece)
    return list(map("".join, parts))


def _with_id(value: str) -> tuple[str, str]:
    """Split "value[4]" into the value and its id, which is "" if there is none."""
    found = _ID.fullmatch(value)
    return (found[1], found[2]) if found else (value, "")


def _value(part: str) -> str:
    """Return a feature's value without its id and escapes, or "" if it is unset."""
    value = _with_id(part)[0]
    return "" if value in _NOTHING else _unescaped(value)


def _unescaped(text: str) -> str:
    """Resolve WebAnno's backslash escapes."""
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text)
