"""The XML releases of FrameNet 1.5 and 1.7: a folder, NLTK's zip, or single files of them."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

from ..data.definitions import FrameDefinition
from ..data.records import FrameAnnotation, Offsets, Record, RoleAnnotation, sentence_key
from ..files.archives import opened_zip, zipped_names
from ..files.xml_files import Element, parse_xml
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError, check_choice
from ..util.progress import track
from .framenet_split import split_of
from .options import ReadOptions

PARTS = ("exemplars", "fulltext", "train", "train-fulltext", "dev", "test")
RELATIONS = ("Inheritance", "Perspective_on", "Using", "Causative_of", "Inchoative_of")

_NS = "{http://framenet.icsi.berkeley.edu}"
_SENTENCE_END = re.compile(r"(?<=\.)(?<!\.\w\.) (?=[A-Z])")
# The definition of a lexical unit begins with the name of the dictionary that it is from.
_SOURCE = re.compile(r"^(COD|FN)\b\W*")
_RELEASE_FILE = re.compile(r"([^/]+/)?(lu|fulltext|frame)/[^/]+\.xml")
_File = Path | zipfile.Path


def is_release(folder: _File) -> bool:
    """Return whether a folder has XML files in lu/, fulltext/ or frame/."""
    return any(_has_xml(folder / name) for name in ("lu", "fulltext", "frame"))


def is_release_or_zip(path: Path) -> bool:
    """Return whether a path is a release's folder, or a zip file of one."""
    if path.is_dir():
        return is_release(path)
    return any(map(_RELEASE_FILE.fullmatch, zipped_names(path)))


def has_definitions(path: Path) -> bool:
    """Return whether a path is a folder with frame definitions, or a zip that may have them."""
    return _has_xml(path / "frame") if path.is_dir() else is_release_or_zip(path)


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each sentence of a release, of its `options.part`, or of one XML file."""
    if path.is_file() and path.suffix.lower() != ".zip":
        yield from _read_file(path, options.diagnostics)
    else:
        with _opened(path) as release:
            yield from _read_part(release, options)


def read_frames(path: str | PathLike[str]) -> dict[str, FrameDefinition]:
    """Return the frames of a release, which is a folder or a zip file, by name."""
    with _opened(Path(path)) as release:
        definitions = (_definition(parse_xml(file)) for file in _xml_files(release, "frame"))
        frames = {definition.name: definition for definition in definitions}
        if (relations := release / "frRelation.xml").is_file():
            _relate(frames, parse_xml(relations))
        return frames


@contextmanager
def _opened(path: Path) -> Iterator[_File]:
    """Yield the root folder of the release in a folder or a zip file."""
    if path.is_dir():
        yield _find_release(path, path)
        return
    with opened_zip(path) as archive:
        yield _find_release(zipfile.Path(archive), path)


def _find_release(top: _File, path: Path) -> _File:
    """Return `top` or its first subfolder that is a release. `path` is for the error message."""
    for folder in (top, *top.iterdir()):
        if is_release(folder):
            return folder
    advice = "" if path.is_dir() else "; unpack any other zip file but an export of doccano"
    raise SemisrlError(
        f"{path}: not a FrameNet release, which has lu/, fulltext/ and frame/{advice}"
    )


def _has_xml(folder: _File) -> bool:
    return folder.is_dir() and any(file.name.endswith(".xml") for file in folder.iterdir())


def _xml_files(release: _File, name: str) -> list[_File]:
    """Return the XML files in one subfolder of a release, sorted by name."""
    folder = release / name
    files: list[_File] = list(folder.iterdir()) if folder.is_dir() else []
    return sorted(
        (file for file in files if file.name.endswith(".xml") and not file.name.startswith(".")),
        key=lambda file: file.name,
    )


def _read_part(release: _File, options: ReadOptions) -> Iterator[Record]:
    """Yield the records of one of PARTS, or of all. Training parts omit dev and test sentences."""

    def records_of(file: _File, options: ReadOptions = options) -> Iterator[Record]:
        with options.skippable("file"):
            yield from _read_file(file, options.diagnostics)

    part, silent = options.part, replace(options, diagnostics=Diagnostics())
    if part is not None:
        check_choice("--part", part, PARTS)
    documents = [] if part == "exemplars" else _xml_files(release, "fulltext")
    if part in ("dev", "test"):
        documents = [file for file in documents if split_of(file.stem) == part]
    held_out: set[str] = set()
    if part in ("train", "train-fulltext"):
        for file in documents:
            if split_of(file.stem) != "train":
                held_out.update(sentence_key(record.text) for record in records_of(file, silent))

    def is_held_out(record: Record) -> bool:
        return bool(held_out) and sentence_key(record.text) in held_out

    in_documents = set()
    for file in track(documents, "Reading FrameNet's full text"):
        for record in records_of(file):
            in_documents.add(record.keys["id"])
            if not is_held_out(record):
                yield record
    if part in (None, "exemplars", "train"):
        for file in track(_xml_files(release, "lu"), "Reading FrameNet's exemplars"):
            for record in records_of(file):
                # lu/ repeats the sentences of the full text.
                if record.keys["id"] not in in_documents and not is_held_out(record):
                    yield record


def _read_file(file: _File, diagnostics: Diagnostics) -> Iterator[Record]:
    """Yield a record for each sentence of a full-text file, or annotated one of a lexical unit."""
    root = parse_xml(file)
    is_document = root.tag == f"{_NS}fullTextAnnotation"
    if not is_document and root.tag != f"{_NS}lexUnit":
        raise SemisrlError(f"{file}: neither a lexical unit nor a full text of FrameNet")
    for sentence in root.iter(f"{_NS}sentence"):
        text = sentence.findtext(f"{_NS}text", "")
        frames = []
        for element in sentence.iterchildren(f"{_NS}annotationSet"):
            name = element.get("frameName") if is_document else root.get("frame")
            lemma = element.get("luName") if is_document else root.get("name")
            origin = f"{file}:{element.sourceline}"
            if name and (frame := _frame(element, name, lemma, text, origin, diagnostics)):
                frames.append(frame)
        if frames or is_document:
            keys = {"id": sentence.get("ID")} | ({"document": file.stem} if is_document else {})
            # A sentence of the full text with no frame at all was never annotated.
            complete = is_document and bool(frames)
            yield Record(text, frames, complete, keys, origin=f"{file}:{sentence.sourceline}")


def _frame(
    element: Element,
    name: str,
    lemma: str | None,
    text: str,
    origin: str,
    diagnostics: Diagnostics,
) -> FrameAnnotation | None:
    """Convert an annotation set to a frame. Return None if it has no target or invalid offsets."""
    target: list[Offsets] = []
    roles: dict[tuple[str, str, bool], RoleAnnotation] = {}
    for layer in element.iterchildren(f"{_NS}layer"):
        if layer.get("name") not in ("Target", "FE"):
            continue
        for label in layer.iterchildren(f"{_NS}label"):
            pieces = _pieces(label, text)
            if pieces is None:
                diagnostics.add(
                    "FrameNet annotation sets left out for their impossible offsets", origin
                )
                return None
            if layer.get("name") == "Target":
                target += pieces
                continue
            # Labels of one name on one layer are the pieces of one filler.
            role = label.get("name", "")
            key = (role, layer.get("rank"), bool(pieces))
            filler = roles.setdefault(key, RoleAnnotation(role, []))
            filler.spans = sorted({*filler.spans, *pieces})
    unannotated = element.get("status") == "UNANN"
    if not target:
        if not unannotated:
            diagnostics.add("FrameNet annotation sets left out, as they have no target", origin)
        return None
    known = None if unannotated else list(roles.values())
    return FrameAnnotation(name, sorted(set(target)), known, lemma, origin=origin)


def _pieces(label: Element, text: str) -> list[Offsets] | None:
    """Return a label's offsets as a list: empty for a null instantiation, and None if invalid."""
    start, last = label.get("start"), label.get("end")
    if start is None and last is None:
        return []
    try:
        start, end = int(start), int(last) + 1
    except (TypeError, ValueError):
        return None
    return [(start, end)] if 0 <= start < end <= len(text) and text[start:end].strip() else None


def _definition(root: Element) -> FrameDefinition:
    """Build a definition from the root element of a file in frame/."""
    roles, units = root.findall(f"{_NS}FE"), root.findall(f"{_NS}lexUnit")
    return FrameDefinition(
        root.get("name"),
        _defined_as(root),
        {role.get("name"): role.get("coreType") for role in roles},
        [unit.get("name") for unit in units],
        descriptions={
            role.get("name"): _SENTENCE_END.split(_defined_as(role))[0] for role in roles
        },
        glosses={unit.get("name"): _SOURCE.sub("", _defined_as(unit)) for unit in units},
    )


def _defined_as(element: Element) -> str:
    """Return the definition of a frame, a role or a lexical unit, as plain text."""
    # It is escaped markup, with examples inside it.
    text = re.sub(r"<ex>.*?</ex>", "", element.findtext(f"{_NS}definition", ""), flags=re.DOTALL)
    return " ".join(re.sub(r"<[^<>]*>", "", text).split())


def _relate(frames: dict[str, FrameDefinition], root: Element) -> None:
    """Fill in each frame's `related` from frRelation.xml, in both directions of each relation."""
    for relation in root.iter(f"{_NS}frameRelation"):
        if relation.getparent().get("name") in RELATIONS:
            for own, other in (("sub", "super"), ("super", "sub")):
                if frame := frames.get(relation.get(f"{own}FrameName")):
                    frame.related[relation.get(f"{other}FrameName")] = {
                        link.get(f"{other}FEName"): link.get(f"{own}FEName")
                        for link in relation.iterchildren(f"{_NS}FERelation")
                    }
