"""Parsing the small XML files of FrameNet and PropBank."""

import zipfile
from pathlib import Path
from typing import Any

from lxml import etree

from ..util.errors import SemisrlError

MAX_FILE_BYTES = 200_000_000


def parse_xml(file: Path | zipfile.Path, *, recover: bool = False) -> Any:
    """Return the root element of a file. No DTD is loaded, and entities are refused.

    With `recover`, as much as can be read of a broken file is returned.
    """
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
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise SemisrlError(f"{file}: its DOCTYPE declares entities, which are not read")
    return root
