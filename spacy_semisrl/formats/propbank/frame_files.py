"""PropBank's frame files: each roleset with its aliases, its roles and its examples."""

from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

from ...data.definitions import FrameDefinition
from ...data.records import Record
from ...files.xml_files import parse_xml
from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError
from ..links import TARGET, frame_from
from ..offsets import spelled

# The other kinds of alias are light verb constructions and idioms, of which one word is annotated.
_WORD_CLASSES = {"v": "v", "n": "n", "j": "a", "r": "adv"}


def frames_folder(path: Path) -> Path | None:
    """Return the folder of frame files that `path` is or holds, or None if there is none."""
    # The repository has a frameset at its top too, of rolesets that only AMR uses.
    for folder in (path / "frames", path / "propbank-frames" / "frames", path):
        file = next(folder.glob("[!.]*.xml"), None) if folder.is_dir() else None
        if file and file.is_file():
            with file.open("rb") as opened:
                if b"<frameset" in opened.read(1000):
                    return folder
    return None


def read_rolesets(folder: Path, diagnostics: Diagnostics) -> dict[str, FrameDefinition]:
    """Return the rolesets of all frame files in a folder, by name."""
    rolesets = {}
    for file in sorted(folder.glob("[!.]*.xml")):
        try:
            root = parse_xml(file)
        except SemisrlError as error:
            # The repository has typing errors in the examples of a few files.
            root = parse_xml(file, recover=True)
            diagnostics.add("Frame files read as far as their XML allows", str(error))
        for element in root.iter("roleset"):
            if name := element.get("id", "").strip():
                rolesets[name] = _roleset(name, element, file, diagnostics)
    return rolesets


def _roleset(name: str, element: Any, file: Path, diagnostics: Diagnostics) -> FrameDefinition:
    roles = {
        f"ARGM-{role.get('f', '').upper()}" if number == "M" else f"ARG{number}": role
        for role in element.iterfind("roles/role")
        if (number := role.get("n", "").upper())
    }
    aliases = [
        f"{alias.text.strip()}.{_WORD_CLASSES[alias.get('pos')]}"
        for alias in element.iterfind("aliases/alias")
        if alias.text and alias.get("pos") in _WORD_CLASSES
    ]
    if element.find("aliases") is None:  # Before version 3, the files had one word class each.
        aliases = [f"{name.rpartition('.')[0]}.v"]
    return FrameDefinition(
        name,
        " ".join(element.get("name", "").split()),
        {label: "Peripheral" if label.startswith("ARGM") else "Core" for label in roles},
        list(dict.fromkeys(aliases)),
        descriptions={k: " ".join(role.get("descr", "").split()) for k, role in roles.items()},
        role_classes={label: role.get("f", "").upper() for label, role in roles.items()},
        examples=list(_examples(name, element, file, diagnostics)),
    )


def _examples(name: str, roleset: Any, file: Path, diagnostics: Diagnostics) -> Iterator[Record]:
    """Yield the examples whose predicate and arguments can all be found in their text."""
    for example in roleset.iterfind("example"):
        words, origin = example.findtext("text", "").split(), f"{file}:{example.sourceline}"
        marked = [(TARGET, words_at) for words_at in _predicate(example, words)]
        has_target = bool(marked)
        marked += [(arg.get("type"), _argument(arg, words)) for arg in example.iter("arg")]
        if not has_target or not all(label and span for label, span in marked):
            diagnostics.add("Examples left out, as their text lacks a word that they mark", origin)
            continue
        text, offsets = spelled(words, repeat(True))
        links = [(label, (offsets[span[0]][0], offsets[span[-1]][1])) for label, span in marked]
        frame = frame_from(name, links[0][1], sorted(links, key=lambda link: link[1]), origin)
        yield Record(text, [frame], origin=origin)


def _predicate(example: Any, words: list[str]) -> list[range]:
    """Return the runs of words of an example's predicate, or none if they cannot be told."""
    element = example.find(".//rel")
    if element is None:
        return []
    named, places = (element.text or "").split(), element.get("relloc", "").split()
    found = [int(at) for at in places if at.isdecimal() and len(at) < 9 and int(at) < len(words)]
    if not found or words[found[0]].lower() not in " ".join(named).lower():
        return [span] if (span := _only_occurrence(named, words)) else []
    runs: list[range] = []
    for word in sorted(set(found)):
        start = runs.pop().start if runs and runs[-1].stop == word else word
        runs.append(range(start, word + 1))
    return runs


def _argument(element: Any, words: list[str]) -> range:
    """Return an argument's words, by its offsets if they agree with its text, or else by that."""
    named, ends = (element.text or "").split(), (element.get("start", ""), element.get("end", ""))
    if all(end.isdecimal() and len(end) < 9 for end in ends):
        span = range(int(ends[0]), int(ends[1]) + 1)
        if span.stop <= len(words) and "".join(words[span.start : span.stop]) == "".join(named):
            return span
    return _only_occurrence(named, words)


def _only_occurrence(named: list[str], words: list[str]) -> range:
    """Return where some words stand in a sentence, or an empty range unless that is just once."""
    starts = [at for at in range(len(words)) if words[at : at + len(named)] == named]
    return range(starts[0], starts[0] + len(named)) if len(starts) == 1 else range(0)
