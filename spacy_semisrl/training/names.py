"""Checking the names in annotations against the user's definitions."""

from collections.abc import Iterable, Iterator, Mapping

from ..data.definitions import FrameDefinition, OwnDefinitions
from ..data.frames import NO_FRAME
from ..data.records import Record
from ..syntax.examples import TrainingExample
from ..util.diagnostics import Diagnostics
from ..util.errors import located


def with_defined_names(
    records: Iterable[Record], definitions: Mapping[str, FrameDefinition]
) -> Iterator[Record]:
    """Yield the records, and raise an error at a name that the user's definitions lack.

    FrameNet and PropBank forbid nothing, as users add frames of their own to them.
    """
    if not isinstance(definitions, OwnDefinitions):
        yield from records
        return
    for record in records:
        for frame in record.frames:
            if frame.is_named and not frame.is_unchecked:
                with located(frame.origin or record.origin):
                    roles = (role.role for role in frame.roles or ())
                    definitions.check(str(frame.frame), roles, frame.keys)
        yield record


def check_examples(
    examples: Iterable[TrainingExample],
    definitions: Mapping[str, FrameDefinition],
    diagnostics: Diagnostics,
) -> None:
    """Raise an error at a name that the user's definitions lack, and report those never used."""
    if not isinstance(definitions, OwnDefinitions):
        return
    used: dict[str, set[str]] = {}
    for example in examples:
        if (frame := example.frame).name != NO_FRAME:
            roles = [role.name for role in frame.roles]
            with located(example.origin):
                definitions.check(frame.name, roles, {})
            used.setdefault(frame.name, set()).update(roles)
    for name, definition in definitions.items():
        if name not in used:
            diagnostics.add("Defined frames with no example, which will never be found", name)
        elif unused := [role for role in definition.roles if role not in used[name]]:
            kind = "Defined roles with no example, which will never be found"
            diagnostics.add(kind, name, ", ".join(unused))
