"""SALSA/TIGER XML (Erk and Padó 2004): TIGER-XML whose sentences have frames under <sem>."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from lxml import etree

from ..data.frames import NO_FRAME
from ..data.records import FrameAnnotation, Offsets, Record, RoleAnnotation
from ..files.xml_files import Element, iter_elements, required_attribute
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError
from .documents import needs_review
from .excerpts import frames_by_sentence
from .links import named_frame
from .losses import report_losses
from .offsets import joined_across, spelled
from .options import ReadOptions
from .tokens import Tokens

# The first element, after any declarations and comments. FrameNet has a <corpus> in its header.
_ROOT = re.compile(r"(?s)(?:<!--.*?-->|<[?!][^<>]*|[^<]+)*+<(\w+:)?corpus[\s>]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FRAME_NAMESPACE = "http://www.clt-st.de/framenet/frame-database"
# A feature of our own on words, since TIGER-XML has no spacing
_SPACE_AFTER = "space_after"
_UNCHECKED = "Unchecked"
_NO_VALUE = "--"


def claims(start: str) -> bool:
    """Return whether the start of an XML file has the root element of TIGER-XML."""
    return start.lstrip().startswith(("<", "\xef\xbb\xbf<")) and bool(_ROOT.match(start))


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each sentence. A role is the words under the nodes that it names."""
    for element in iter_elements(path, options.encoding, "s"):
        with options.skippable("sentence"):
            yield _SalsaSentence(element, path, options.diagnostics).record()


class _SalsaSentence:
    """The words and phrases of an <s> element, to which its frames refer by id."""

    def __init__(self, element: Element, path: Path, diagnostics: Diagnostics) -> None:
        self._element, self._path, self._diagnostics = element, path, diagnostics
        terminals = list(element.iter("{*}t"))
        words = [required_attribute(terminal, "word", path) for terminal in terminals]
        ids = [required_attribute(terminal, "id", path) for terminal in terminals]
        self._text, offsets = spelled(words, (t.get(_SPACE_AFTER) != "no" for t in terminals))
        self._offsets = dict(zip(ids, offsets, strict=True))
        self._children = {
            phrase.get("id"): [edge.get("idref") for edge in phrase.iterchildren("{*}edge")]
            for phrase in element.iter("{*}nt")
        }
        for compound in element.iter("{*}splitword"):
            self._add_parts(compound)

    def _add_parts(self, compound: Element) -> None:
        """Find the offsets of the parts of a word. One that is spelled otherwise is the word."""
        if whole := self._offsets.get(compound.get("idref")):
            at = whole[0]
            for part in compound.iterchildren("{*}part"):
                pattern = re.compile(re.escape(part.get("word") or " "), re.IGNORECASE)
                found = pattern.search(self._text, at, whole[1])
                self._offsets[part.get("id")] = found.span() if found else whole
                at = found.end() if found else at

    def record(self) -> Record:
        """Return the sentence with its frames, and warn about what else its <sem> has."""
        element, origin = self._element, self._origin(self._element)
        if element.find("{*}sem/{*}usp//{*}uspblock") is not None:
            self._diagnostics.add("Underspecified frames and roles, each read as certain", origin)
        for name in ("globals", "wordtags"):
            if element.find(f"{{*}}sem/{{*}}{name}/*") is not None:
                self._diagnostics.add(f"Sentences whose <{name}> are not read", origin)
        frames = filter(None, map(self._frame, element.iter("{*}frame")))
        keys = {"id": element.get("id")} if element.get("id") else {}
        return Record(self._text, list(frames), keys=keys, origin=origin)

    def _frame(self, element: Element) -> FrameAnnotation | None:
        origin, target = self._origin(element), element.find("{*}target")
        if target is None or not (pieces := self._pieces(target)):
            self._diagnostics.add("Frames left out, as they have no target", origin)
            return None
        roles = [
            RoleAnnotation(required_attribute(role, "name", self._path), spans, keys=_flags(role))
            for role in element.iterchildren("{*}fe")
            if (spans := self._pieces(role)) is not None
        ]
        frame = named_frame(element.get("name", ""), pieces, roles, origin)
        frame.lemma, frame.keys = target.get("lemma") or None, _flags(element)
        if element.find(f"{{*}}flag[@name='{_UNCHECKED}']") is not None:
            frame.details["unchecked"] = True
        return frame

    def _pieces(self, element: Element) -> list[Offsets] | None:
        """Return the pieces of a target or a role, or None if it lies in another sentence."""
        pieces = []
        for node in element.iterchildren("{*}fenode"):
            name = required_attribute(node, "idref", self._path)
            if name not in self._offsets and name not in self._children:
                if name.startswith(f"{self._element.get('id')}_"):
                    raise SemisrlError(f"{self._origin(node)}: the sentence has no node {name}")
                kind = "Roles left out, as they lie in another sentence"
                self._diagnostics.add(kind, self._origin(node), element.get("name", ""))
                return None
            # TIGER attaches punctuation to no phrase, so that a comma would cut one in two.
            pieces += joined_across(self._text, sorted(self._words_under(name)), r"[\W_]*")
        return joined_across(self._text, sorted(pieces), r"\s*")

    def _words_under(self, name: str) -> list[Offsets]:
        waiting, seen = [name], {name}
        while waiting:
            new = set(self._children.get(waiting.pop(), ())) - seen
            waiting += new
            seen |= new
        return [self._offsets[node] for node in seen if node in self._offsets]

    def _origin(self, element: Element) -> str:
        return f"{self._path}:{element.sourceline}"


def _flags(element: Element) -> dict[str, object]:
    """Return the flags of a frame or a role, such as Metaphor, as its key "flags"."""
    names = [flag.get("name") for flag in element.iterchildren("{*}flag")]
    flags = [name for name in names if name and name != _UNCHECKED]
    return {"flags": flags} if flags else {}


def lines(records: Iterable[Record], diagnostics: Diagnostics) -> Iterator[str]:
    """Yield the lines of a corpus, whose sentences have all their words under one phrase."""
    # The head lists the frames, so the sentences must wait for the last of them.
    body, ids = [], set[str]()
    roles_of: dict[str, set[str]] = {}
    for number, record in enumerate(records, 1):
        tokens = Tokens(replace(record, details={}))
        sentences = list(frames_by_sentence(record, tokens.offsets))
        name = str(record.keys.get("id"))
        is_own = "id" in record.keys and len(sentences) == 1 and re.fullmatch(r"\w[\w.-]*", name)
        lost = {
            "their sentences' being one record": len(sentences) > 1,
            "spacing": " ".join(record.text.split()) != record.text,
            "control characters": _NOT_IN_XML.search(record.text),
        }
        held = {"lemmas", "null instantiations", "unchecked", "flags"}
        held |= {"id"} if is_own and name not in ids else set()
        report_losses(record, "SALSA", diagnostics, held, lost)
        if not sentences:
            diagnostics.add("Records with no text, which SALSA cannot hold", record.origin)
        for bounds, frames in sentences:
            name = name if is_own else f"s{len(ids) + 1}"
            while name in ids:
                name += f"-{number}"
            ids.add(name)
            body.append(_serialized(_sentence(name, tokens, tokens.at(bounds), frames)))
        for frame in record.frames:
            roles = roles_of.setdefault(frame.frame or NO_FRAME, set())
            roles.update(role.role for role in frame.roles or ())
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield from ('<corpus corpusname="corpus">', _serialized(_head(roles_of)), "<body>")
    yield from (*body, "</body>", "</corpus>")


def _head(roles_of: dict[str, set[str]]) -> Element:
    """Return the <head>, which declares the frames with their roles, and the features of words."""
    head = etree.Element("head")
    namespace = f"{{{_FRAME_NAMESPACE}}}"
    frames = etree.SubElement(head, f"{namespace}frames", nsmap={None: _FRAME_NAMESPACE})
    for name, roles in sorted(roles_of.items()):
        frame = _add(frames, f"{namespace}frame", name=name)
        for role in sorted(roles):
            _add(frame, f"{namespace}element", name=role, optional="true")
    _add(_add(head, "flags"), "flag", name=_UNCHECKED, **{"for": "frame"})
    annotation = _add(head, "annotation")
    for name, domain in (("word", "T"), ("pos", "T"), (_SPACE_AFTER, "T"), ("cat", "NT")):
        _add(annotation, "feature", name=name, domain=domain)
    _add(_add(annotation, "edgelabel"), "value", name=_NO_VALUE)
    return head


def _sentence(name: str, tokens: Tokens, words: range, frames: list[FrameAnnotation]) -> Element:
    """Return the <s> element of some of a record's tokens."""
    sentence, root = etree.Element("s", id=name), f"{name}_VROOT"
    graph = _add(sentence, "graph", root=root)
    terminals = _add(graph, "terminals")
    phrase = _add(_add(graph, "nonterminals"), "nt", id=root, cat="VROOT")
    ids, tree = {word: f"{name}_{at}" for at, word in enumerate(words, 1)}, tokens.tree(words)
    for word, form, is_spaced in zip(words, tree["words"], tree["spaces"], strict=True):
        spacing = {_SPACE_AFTER: "yes" if is_spaced else "no"}
        _add(terminals, "t", id=ids[word], word=form, pos=_NO_VALUE, **spacing)
        _add(phrase, "edge", label=_NO_VALUE, idref=ids[word])

    def fill(element: Element, pieces: list[Offsets]) -> Element:
        for word in sorted({word for piece in pieces for word in tokens.at(piece)}):
            _add(element, "fenode", idref=ids[word])
        return element

    def add_flags(element: Element, flags: object) -> None:
        for flag in flags if isinstance(flags, list) else ():
            _add(element, "flag", name=str(flag))

    listed = _add(_add(sentence, "sem"), "frames")
    for number, frame in enumerate(frames, 1):
        element = _add(listed, "frame", name=frame.frame or NO_FRAME, id=f"{name}_f{number}")
        fill(_add(element, "target", **{"lemma": frame.lemma} if frame.lemma else {}), frame.target)
        for at, role in enumerate(frame.roles or (), 1):
            filler = _add(element, "fe", name=role.role, id=f"{name}_f{number}_e{at}")
            add_flags(fill(filler, role.spans), role.keys.get("flags"))
        add_flags(element, frame.keys.get("flags"))
        if needs_review(frame):
            _add(element, "flag", name=_UNCHECKED)
    return sentence


def _add(parent: Element, tag: str, /, **attributes: str) -> Element:
    """Append a new element to `parent`, and return it."""
    allowed = {name: _NOT_IN_XML.sub("\ufffd", value) for name, value in attributes.items()}
    return etree.SubElement(parent, tag, allowed)


def _serialized(element: Element) -> str:
    return etree.tostring(element, encoding="unicode", pretty_print=True).rstrip()
