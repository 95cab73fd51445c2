"""Reading a user's definitions of frames, roles and attributes from TOML (see docs/formats.md)."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..data.definitions import ROLE_TYPES, FrameDefinition, OwnDefinitions, suggestion
from ..data.frames import NO_FRAME, UNNAMED
from ..files import read_toml
from ..util.errors import SemisrlError, located
from ..values.names import Aliases

MAX_BYTES = 1_000_000

# An attribute is stored under its own name among a frame's keys, beside these.
_FRAME_KEYS = ("frame", "target", "roles", "lemma", "status", "event", "id", "semisrl")


def read_own_definitions(path: Path, needs_frames: bool = True) -> OwnDefinitions:
    """Read a definitions file. An error names the file, and the key of the mistake."""
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise SemisrlError(f"{path}: a definitions file may have at most {MAX_BYTES:,} bytes")
    tables = read_toml(path)
    with located(str(path)):
        instructions = _string("instructions", tables.pop("instructions", ""))
        aliases = _aliases(tables.pop("aliases", {}))
        if needs_frames and not tables:
            raise SemisrlError('no frame is defined; write [Trade], and below it description = "…"')
        _check_names("", tables)
        return OwnDefinitions(map(_frame, tables, tables.values()), instructions, aliases)


def _aliases(value: object) -> dict[str, list[str]]:
    if not isinstance(value, dict):
        raise SemisrlError(f"aliases must be a table, as under a line [aliases], and not {value!r}")
    table = {
        name: _strings(f"aliases.{name}", [others] if isinstance(others, str) else others)
        for name, others in value.items()
    }
    Aliases(table)  # It refuses an alias of two names.
    return table


def _frame(name: str, value: object) -> FrameDefinition:
    if not isinstance(value, dict):
        raise SemisrlError(
            f"{name} stands above the first frame, where only instructions may; "
            f'a frame is written [{name}], and below it description = "…"'
        )
    table = _table(name, value, ("description", "words", "roles", "attributes"))
    description = _string(f"{name}.description", table.get("description", ""))
    if not description:
        raise SemisrlError(f"{name}.description is missing: say in a sentence what the event is")
    listed = table.get("roles", {})
    if isinstance(listed, list):
        listed = dict.fromkeys(_strings(f"{name}.roles", listed), "")
    roles = {
        role: _role(f"{name}.roles.{role}", entry)
        for role, entry in _table(f"{name}.roles", listed).items()
    }
    attributes = _table(f"{name}.attributes", table.get("attributes", {}))
    return FrameDefinition(
        name,
        description,
        roles=dict.fromkeys(roles, "Core"),
        lemmas=[],
        descriptions={role: meaning for role, (meaning, _) in roles.items() if meaning},
        words=_strings(f"{name}.words", table.get("words", [])),
        role_types={role: kind for role, (_, kind) in roles.items()},
        attributes={key: _values(name, key, values, roles) for key, values in attributes.items()},
    )


def _role(key: str, value: object) -> tuple[str, str]:
    """Return a role's description and type."""
    if isinstance(value, str):
        return _string(key, value), "text"
    table = _table(key, value, ("description", "type"))
    kind = _string(f"{key}.type", table.get("type", "text"))
    if kind not in ROLE_TYPES:
        raise SemisrlError(f"{key}.type is {kind!r}, but must be one of: {', '.join(ROLE_TYPES)}")
    return _string(f"{key}.description", table.get("description", "")), kind


def _values(frame: str, attribute: str, value: object, roles: Collection[str]) -> list[str]:
    """Return the values that an attribute may have."""
    key = f"{frame}.attributes.{attribute}"
    if attribute in (*_FRAME_KEYS, *roles):
        raise SemisrlError(f"{key}: the frame has a role or a field of that name; choose another")
    values = _strings(key, value)
    if len(values) < 2:
        raise SemisrlError(f"{key} needs at least two different values")
    return values


def _table(key: str, value: object, allowed: Collection[str] | None = None) -> dict[str, Any]:
    """Return a table whose keys are among `allowed` or, without that, are names."""
    if not isinstance(value, dict):
        raise SemisrlError(f"{key} must be a table, as under a line [{key}], and not {value!r}")
    # TOML puts a line at the end of the file into the last table.
    if "instructions" in value:
        raise SemisrlError(f"{key}.instructions: instructions must stand above the first frame")
    if allowed is None:
        _check_names(f"{key}.", value)
    elif unknown := [name for name in value if name not in allowed]:
        raise SemisrlError(f"{key}.{unknown[0]} is no known key{suggestion(unknown[0], allowed)}")
    return value


def _check_names(prefix: str, names: Collection[str]) -> None:
    spelling_of: dict[str, str] = {}
    for name in names:
        if name in ("", NO_FRAME, UNNAMED) or name != name.strip() or not name.isprintable():
            raise SemisrlError(f"{prefix}{name!r} cannot be a name")
        if (other := spelling_of.setdefault(name.casefold(), name)) != name:
            raise SemisrlError(f"{prefix}{name} differs from {other} only in letter case")


def _string(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise SemisrlError(f"{key} must be text in quotes, and not {value!r}")
    return value.strip()


def _strings(key: str, value: object) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(v, str) and v.strip() for v in value):
        raise SemisrlError(f'{key} must be a list such as ["one", "two"], and not {value!r}')
    return list(dict.fromkeys(item.strip() for item in value))
