"""Streaming the elements of an XML file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from ...errors import SemisrlError

Element = Any


def elements(path: Path, encoding: str, *names: str) -> Iterator[Element]:
    """The elements of these names, in any namespace. Each is gone once the next is asked for."""
    # A file declares its own encoding, so the default does not overrule it.
    declared = None if encoding == "utf-8" else encoding.replace("latin-1", "latin1")
    with path.open("rb") as file:
        try:
            tags = [f"{{*}}{name}" for name in names]
            found = etree.iterparse(file, tag=tags, encoding=declared, resolve_entities=False)
            for _, element in found:
                dtd = element.getroottree().docinfo.internalDTD
                if dtd is not None and dtd.entities():
                    raise SemisrlError(f"{path}: the file declares entities, which are not read")
                yield element
                element.clear()
                while element.getprevious() is not None and element.getparent() is not None:
                    del element.getparent()[0]
        except etree.XMLSyntaxError as error:
            hint = "; name its encoding with --encoding" * ("encoding" in error.msg.lower())
            raise SemisrlError(f"{path}:{error.lineno}: broken XML ({error.msg}){hint}") from None
        except LookupError:
            raise SemisrlError(f"--encoding is {encoding!r}, which XML does not know") from None


def required(element: Element, name: str, path: Path) -> str:
    if not (value := element.get(name)):
        kind = etree.QName(element).localname
        raise SemisrlError(f"{path}:{element.sourceline}: <{kind}> lacks its {name}")
    return str(value)


def other_attributes(element: Element, *known: str) -> dict[str, str]:
    return {name: value for name, value in element.items() if name not in known}
