"""Reading XML, whole or element by element. No DTD is loaded, and entities are refused."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError
from .streams import opened

MAX_FILE_BYTES = 200_000_000
Element = Any


def parse_xml(file: Path | zipfile.Path, *, recover: bool = False) -> Element:
    """Return the root element of a file, with `recover` as far as a broken one can be read."""
    with file.open("rb") as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise SemisrlError(f"{file}: an XML file may have at most {MAX_FILE_BYTES:,} bytes")
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, recover=recover))
    except etree.XMLSyntaxError as error:
        raise SemisrlError(f"{file}:{error.lineno}: broken XML ({error.msg})") from None
    if root is None:
        raise SemisrlError(f"{file}: no XML")
    _check_no_entities(root, file)
    return root


def iter_elements(path: Path, encoding: str, *names: str) -> Iterator[Element]:
    """Yield the elements with these names, in any namespace.

    To save memory, each element is cleared when the next one is requested.
    """
    # The default encoding must not override the one that the XML file declares.
    forced_encoding = None if encoding == "utf-8" else encoding.replace("latin-1", "latin1")
    with opened(path) as file:
        try:
            tags = [f"{{*}}{name}" for name in names]
            events = etree.iterparse(
                file, tag=tags, encoding=forced_encoding, resolve_entities=False
            )
            for _, element in events:
                _check_no_entities(element, path)
                yield element
                element.clear()
                while element.getprevious() is not None and element.getparent() is not None:
                    del element.getparent()[0]
        except etree.XMLSyntaxError as error:
            hint = "; name its encoding with --encoding" if "encoding" in error.msg.lower() else ""
            raise SemisrlError(f"{path}:{error.lineno}: broken XML ({error.msg}){hint}") from None
        except LookupError:
            raise SemisrlError(
                f"--encoding is {encoding!r}, which the XML parser does not know"
            ) from None


def _check_no_entities(element: Element, file: Path | zipfile.Path) -> None:
    declarations = element.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise SemisrlError(f"{file}: its DOCTYPE declares entities, which are not read")


def required_attribute(element: Element, name: str, path: Path) -> str:
    """Return the value of an attribute, or raise with file and line if it is missing or empty."""
    if not (value := element.get(name)):
        tag = etree.QName(element).localname
        raise SemisrlError(f"{path}:{element.sourceline}: <{tag}> lacks the attribute {name}")
    return str(value)


def report_other_children(
    sentence: Element, known: tuple[str, ...], origin: str, diagnostics: Diagnostics
) -> None:
    """List each kind of child of a sentence's element that is not read."""
    for kind in sorted({etree.QName(child).localname for child in sentence.iterfind("*")}):
        if kind not in known:
            diagnostics.add(f"Sentences whose <{kind}> was skipped", origin)


def other_attributes(element: Element, *known: str) -> dict[str, str]:
    """Return the attributes of an element, except those named in `known`."""
    return {name: value for name, value in element.items() if name not in known}
