"""brat's annotation.conf: the types that a folder's documents may use, and their real names."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from ...data.frames import NO_FRAME, UNNAMED
from ...files import read_lines
from ..links import FILLER

FILE = "annotation.conf"
UNCHECKED = "Unchecked"
# brat ends a line at each of these, as `str.splitlines` does.
LINE_ENDS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"

_HEADING = "# Written by spacy-semisrl, which needs the next comments to give names back."
_RENAMED = re.compile(r'# (\S+) = ("(?:[^"\\]|\\["\\bfnrt]|\\u[0-9a-f]{4})*")')
_SPECIAL = {NO_FRAME: "No_frame", UNNAMED: "Unnamed"}


@dataclass
class Conf:
    """The content of an annotation.conf.

    `names` maps each type that was renamed for brat to its real name. `events` has each event
    type's roles, and `attributes` each attribute's values.
    """

    names: dict[str, str] = field(default_factory=dict)
    entities: set[str] = field(default_factory=set)
    events: dict[str, set[str]] = field(default_factory=dict)
    attributes: dict[str, set[str]] = field(default_factory=dict)
    _types: dict[str, str] = field(default_factory=dict)
    _role_types: dict[str, str] = field(default_factory=dict)
    _taken: set[str] = field(default_factory=set)

    @classmethod
    def in_folder(cls, folder: Path, encoding: str = "utf-8") -> "Conf":
        """Read a folder's annotation.conf. If there is none, the result is empty."""
        conf, section, is_ours = cls(), "", False
        for _, line in read_lines(folder / FILE, encoding) if (folder / FILE).is_file() else ():
            line = line.strip()
            name, rest = [*line.lstrip("!").split(maxsplit=1), "", ""][:2]
            if line == _HEADING:
                is_ours = True
            elif is_ours and (found := _RENAMED.fullmatch(line)):
                conf.names[found[1]] = json.loads(found[2], strict=False)
            elif line.startswith("["):
                section = line
            elif not name or name.startswith(("#", "<", "-")):
                continue
            elif section == "[entities]":
                conf.entities.add(name)
            elif section == "[events]":
                conf.events[name] = set(re.findall(r"(?<![\w-])([\w-]+)[?*+{}\d-]*:", rest))
            elif section == "[attributes]":
                conf.attributes[name] = set(filter(None, rest.partition("Value:")[2].split("|")))
        for name in (*conf.names, *conf.roles(), *conf.entities, *conf.events, *conf.attributes):
            conf._types[conf.names.get(name, name)] = name
            conf._taken.add(name)
        conf._role_types = {conf.names.get(role, role): role for role in sorted(conf.roles())}
        return conf

    def roles(self) -> set[str]:
        """Return the role names of all event types."""
        return set().union(*self.events.values())

    def type_for(self, name: str) -> str:
        """Return a name's unique type in the characters that brat allows, and remember it.

        Those are ASCII letters, digits, _ and -.
        """
        if name not in self._types:
            self._types[name] = self._unique(_safe(name), name)
        return self._types[name]

    def role_type_for(self, name: str) -> str:
        """Return what `type_for` does, but with no final digit: brat reads A1 as the first A."""
        if name not in self._role_types:
            safe = _safe(name)
            self._role_types[name] = self._unique(f"{safe}_" if safe[-1].isdigit() else safe, name)
        return self._role_types[name]

    def _unique(self, safe: str, name: str) -> str:
        """Return a type that stands for no other name, and record the renaming."""
        while safe in self._taken and self.names.get(safe, safe) != name:
            safe += "_"
        self._taken.add(safe)
        if safe != name:
            self.names[safe] = name
        return safe

    def is_content_of(self, path: Path) -> bool:
        """Return whether a file is as this library wrote it, in this or an earlier release."""
        return re.sub(rb"(\d)\*:", rb"\1?:", path.read_bytes()) == self.text().encode()

    def text(self) -> str:
        """Return the content of the file, with the real names in comments at its top."""
        renamed = sorted(self.names.items())
        lines = [_HEADING, *(f"# {a} = {_quoted(b)}" for a, b in renamed)]
        lines += ["", "[entities]", *sorted(self.entities | {FILLER})]
        lines += ["", "[relations]", "<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>"]
        lines += ["", "[events]"]
        for event, roles in sorted(self.events.items()):
            arguments = ", ".join(f"{_repeated(role)}:<ENTITY>|<EVENT>" for role in sorted(roles))
            lines.append(f"{event}\t{arguments}".rstrip())
        lines += ["", "[attributes]"]
        for name, values in sorted((self.attributes | {UNCHECKED: set[str]()}).items()):
            choices = f", Value:{'|'.join(sorted(values))}" if values else ""
            lines.append(f"{name}\tArg:<EVENT>{choices}")
        return "\n".join(lines) + "\n"


def _safe(name: str) -> str:
    return _SPECIAL.get(name) or re.sub(r"[^\w-]|^-", "_", name, flags=re.ASCII)


def _quoted(name: str) -> str:
    """Return a name as JSON, with nothing in it that brat takes for the end of a line."""
    return json.dumps(name, ensure_ascii=not name.isprintable())


def _repeated(role: str) -> str:
    """Return a role with how often it may occur. brat forbids repeating one with a final digit."""
    return role + ("?" if role[-1].isdigit() else "*")
