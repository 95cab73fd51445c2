"""Reading brat and BioNLP: a document's events become frames."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...data.records import FrameAnnotation, Offsets, Record, RoleAnnotation
from ...files import read_lines, read_text, suffix_of
from ...util.diagnostics import Diagnostics, quote
from ...util.errors import SemisrlError
from ..documents import sorted_and_checked
from ..links import FILLER, named_frame
from ..offsets import from_file_offsets, joined_across, wide_characters
from ..options import ReadOptions
from ..tokens import sentences_of
from .conf import LINE_ENDS, UNCHECKED, Conf

_TEXT_BOUND = re.compile(r"(\S+) (\d{1,10} \d{1,10}(?: ?; ?\d{1,10} \d{1,10})*)(\s.*|)", re.ASCII)
_EVENT = re.compile(r"\S+:[^\s:]+(?: +\S+:[^\s:]+)*")
_EVENT_WITHOUT_TRIGGER = re.compile(r"[^\s:]+(?: +\S+:[^\s:]+)+")
_ID = re.compile(r"(?:[TERAMN][^\s\d]*\d\S*|#\S*|\*)\t|[TERAMN#]\d+ ")
# brat has to split a span at a line break, so the pieces around one are joined.
_LINE_BREAK = rf"[^\S{LINE_ENDS}]*[{LINE_ENDS}]\s*"
_NOT_READ = {"R": "Relations", "*": "Equivalences", "N": "Normalizations"}


@dataclass
class _TextBound:
    """A text-bound annotation (a T line), with the words that the line quotes."""

    place: str
    type: str
    pieces: list[Offsets]
    words: str

    @property
    def is_cut_off(self) -> bool:
        """Return whether the quotation is shorter than the span, as at a line break in it."""
        return 0 < len(self.words) < sum(end - start for start, end in self.pieces)


@dataclass
class _AnnFile:
    """The parsed lines of a .ann file.

    `spans` and `events` are keyed by id. An event has its place and its (label, id) pairs, of which
    the first is its type and trigger. `remarks` has the attributes and annotator notes, each as
    place, name, owner's id and value.
    """

    spans: dict[str, _TextBound] = field(default_factory=dict)
    events: dict[str, tuple[str, list[tuple[str, str]]]] = field(default_factory=dict)
    remarks: list[tuple[str, str, str, str | bool]] = field(default_factory=list)


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield one record for a .ann file and the .txt file beside it."""
    with options.skippable("document"):
        yield _document(path, [path], options)


def read_bionlp(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield one record for a text with its .a1 file of entities and its .a2 file of events."""
    files = [path.with_name(path.name.removesuffix(".gz")).with_suffix(s) for s in (".a1", ".a2")]
    others = [file for file in files if file.is_file() and file.suffix != suffix_of(path)]
    with options.skippable("document"):
        yield _document(path, [*others, path], options)


def _document(path: Path, files: list[Path], options: ReadOptions) -> Record:
    """Return the record of the text beside `path`, with the annotations of all `files`."""
    source = path.with_name(path.name.removesuffix(".gz")).with_suffix(".txt")
    if not source.is_file():
        raise SemisrlError(f"{path}: its text must lie beside it, as {source.name}")
    conf, lines = Conf.in_folder(path.parent, options.encoding), _AnnFile()
    for file in files:
        _parse_ann(file, lines, options)
    # An entity that fills no role is not read, so its offsets do not matter.
    used = {name for _, pairs in lines.events.values() for _, name in pairs}
    spans = [span for name, span in lines.spans.items() if name in used]
    text = _align_offsets(read_text(source, options.encoding, as_stored=True), spans, source)
    frames = _frames(lines, conf, options.diagnostics)
    record = Record(text, frames, keys={"id": source.stem}, origin=str(path))
    # brat needs an empty file of annotations beside each text, before anyone has opened it.
    is_annotated = bool(lines.spans) or suffix_of(path) != ".ann"
    record.complete = options.is_complete(str(path), is_annotated=is_annotated)
    return sorted_and_checked(record, sentences_of(record), options.diagnostics)


def _parse_ann(path: Path, lines: _AnnFile, options: ReadOptions) -> None:
    """Add a file's annotations to `lines`, and warn about those that are not read."""
    span, contents = None, dict[str, str]()
    for place, line in read_lines(path, options.encoding):
        name, rest = [*line.strip().split(maxsplit=1), "", ""][:2]
        fields = rest.split(maxsplit=2)
        if not name:
            continue
        # Scripts write a quotation with the line breaks that it has in the text.
        if span and not _ID.match(line) and (span.is_cut_off or "\t" not in line.strip()):
            if span.is_cut_off:
                span.words += f" {line.strip()}"
            else:
                options.diagnostics.add("Lines of text not read", place, quote(line.strip()))
            continue
        span = None
        if name in lines.spans or name in lines.events:
            if contents.get(name) != rest:
                raise SemisrlError(f"{place}: {name} is defined twice")
        elif name[0] == "T" and (found := _TEXT_BOUND.fullmatch(rest)):
            numbers = list(map(int, re.findall(r"\d+", found[2])))
            pieces = list(zip(numbers[::2], numbers[1::2], strict=True))
            span = lines.spans[name] = _TextBound(place, found[1], pieces, found[3].strip())
        elif name[0] == "E" and _EVENT.fullmatch(rest):
            lines.events[name] = place, [item.rpartition(":")[::2] for item in rest.split()]
        elif name[0] == "E" and _EVENT_WITHOUT_TRIGGER.fullmatch(rest):
            options.diagnostics.add("Events not read, as they have no trigger", place, fields[0])
        elif name[0] in "AM#" and len(fields) > 1:
            kind = "#" if name[0] == "#" else fields[0]
            lines.remarks.append((place, kind, fields[1], fields[2] if fields[2:] else True))
        elif name[0] in _NOT_READ and fields:
            kind = f"{_NOT_READ[name[0]]} not read, as only events are frames"
            options.diagnostics.add(kind, place, fields[0])
        else:
            raise SemisrlError(
                f"{place}: not a line of brat's, such as 'T1\\tBuy 4 10\\tbought' "
                "or 'E1\\tBuy:T1 Buyer:T2'"
            )
        contents[name] = rest


def _align_offsets(stored: str, spans: list[_TextBound], source: Path) -> str:
    """Return the text with plain line ends, and move the spans' offsets onto it.

    Offsets may or may not count the byte order mark and carriage returns, and may count characters
    or UTF-16 code units. The first convention under which all quoted words match is taken.
    """
    text = stored.removeprefix("\ufeff").replace("\r\n", "\n")
    breaks = enumerate(re.finditer("\r\n", stored.removeprefix("\ufeff")))
    if not (returns := [found.start() - at for at, found in breaks]):
        returns = [found.start() for found in re.finditer("\n", text)]
    wide = wide_characters(text)
    misfits = []
    as_stored = returns if "\r\n" in stored else []
    for doubled in (as_stored, [], returns, wide, returns + wide):
        move = from_file_offsets(sorted(doubled))
        for mark in (1, 0) if stored.startswith("\ufeff") else (0, 1):
            moved = [[(move(a - mark), move(b - mark)) for a, b in span.pieces] for span in spans]
            pairs = zip(spans, moved, strict=True)
            wrong = [
                (span, pieces) for span, pieces in pairs if not _matches_quote(text, span, pieces)
            ]
            if not wrong:
                for span, pieces in zip(spans, moved, strict=True):
                    span.pieces = joined_across(text, pieces, _LINE_BREAK)
                return text
            misfits.append(wrong)
    span, pieces = min(misfits, key=len)[0]
    raise SemisrlError(
        f"{span.place}: {source.name} has {quote(' '.join(text[a:b] for a, b in pieces))} at these "
        f"offsets, not {quote(span.words)}; it was changed, or needs another --encoding"
    )


def _matches_quote(text: str, span: _TextBound, pieces: list[Offsets]) -> bool:
    """Return whether the text at `pieces` has the words that the span quotes, if it has any."""
    words = " ".join(text[start:end] for start, end in pieces)
    is_inside = all(0 <= start < end <= len(text) for start, end in pieces)
    return is_inside and span.words.split() in (words.split(), [])


def _frames(lines: _AnnFile, conf: Conf, diagnostics: Diagnostics) -> list[FrameAnnotation]:
    """Convert events to frames with their attributes, and warn about what is not part of any."""
    used: set[str] = set()

    def span_of(name: str, place: str) -> _TextBound:
        """Return the span with this id, or an event's trigger, and mark it as used."""
        trigger = lines.events[name][1][0][1] if name in lines.events else name
        if trigger not in lines.spans:
            raise SemisrlError(f"{place}: no line defines {trigger} as words of the text")
        used.add(trigger)
        return lines.spans[trigger]

    declared = conf.roles()
    known = declared | {role for _, pairs in lines.events.values() for role, _ in pairs[1:]}
    frames = {}
    for name, (place, ((kind, trigger), *arguments)) in lines.events.items():
        roles = []
        for label, filler in arguments:
            span, role = span_of(filler, place), _unnumbered(label, known, declared)
            keys: dict[str, object] = {"event": True}
            if filler not in lines.events:
                keys = {"type": conf.names.get(span.type, span.type)} if span.type != FILLER else {}
            roles.append(RoleAnnotation(conf.names.get(role, role), list(span.pieces), keys=keys))
        target = list(span_of(trigger, place).pieces)
        frames[name] = named_frame(conf.names.get(kind, kind), target, roles, place)
    for place, kind, owner, value in lines.remarks:
        if owner not in frames:
            diagnostics.add("Attributes and notes not read, as they belong to no event", place)
        elif kind == UNCHECKED:
            frames[owner].details["unchecked"] = True
        elif kind == "#":
            frames[owner].keys["note"] = value
        else:
            value = conf.names.get(value, value) if isinstance(value, str) else value
            frames[owner].keys.setdefault("attributes", {})[conf.names.get(kind, kind)] = value
    for name, span in lines.spans.items():
        if name not in used:
            diagnostics.add(
                "Entities not read, as they fill no role", span.place, quote(span.words)
            )
    return list(frames.values())


def _unnumbered(label: str, known: set[str], declared: set[str]) -> str:
    """Return a role's name without brat's numbering of repeated roles.

    Theme2 is a further Theme. ARG2 stays as it is, unless there is a role ARG.
    """
    for digits in () if label in declared else (1, 2, 3):
        name, number = label[:-digits], label[-digits:]
        if number.isdecimal() and int(number) and name in known:
            return name if name in declared else _unnumbered(name, known, declared)
    return label
