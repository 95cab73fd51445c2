"""Saving a component's state, which has a format version and a checksum, and holds no code."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import srsly

from ..util.diagnostics import quote
from ..util.errors import SemisrlError, check_version

VERSION = 7

_STATE_FILE = "state.msgpack"


class StoredState:
    """Gives a component spaCy's four methods of saving and loading."""

    name: str

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the state, with its format version, the component's class and a checksum."""
        body = srsly.msgpack_dumps(self._to_state())
        header = {"version": VERSION, "component": type(self).__name__, "crc32": zlib.crc32(body)}
        return srsly.msgpack_dumps(header | {"state": body})

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Restore what `to_bytes` returned, in this release or an earlier one."""
        try:
            state = srsly.msgpack_loads(content)
            check_version(f"the stored {self.name}", state["version"], VERSION)
            self._from_state(self._unpacked(state) if state["version"] >= 5 else state)
        except SemisrlError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise SemisrlError(
                f"the stored {self.name} is damaged, or its config was changed: "
                + quote(repr(error))
            ) from None
        return self

    def _unpacked(self, stored: dict[str, Any]) -> dict[str, Any]:
        if zlib.crc32(stored["state"]) != stored["crc32"]:
            raise SemisrlError(f"the stored {self.name} is damaged: its checksum does not match")
        if stored["component"] != type(self).__name__:
            raise SemisrlError(
                f"the stored {self.name} is the state of another kind of component, "
                f"a {stored['component']}"
            )
        return srsly.msgpack_loads(stored["state"]) | {"version": stored["version"]}

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Write the state into the folder `path`."""
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, _STATE_FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Restore the state from the folder `path`."""
        return self.from_bytes(Path(path, _STATE_FILE).read_bytes())

    def _to_state(self) -> dict[str, Any]:
        raise NotImplementedError

    def _from_state(self, state: dict[str, Any]) -> None:
        raise NotImplementedError
