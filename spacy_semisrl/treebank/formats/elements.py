"""Streaming the elements of an XML file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from ...files import opened
from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError

Element = Any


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
                dtd = element.getroottree().docinfo.internalDTD
                if dtd is not None and dtd.entities():
                    raise SemisrlError(
                        f"{path}: the file declares entities, which are not supported"
                    )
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
