"""Checking the names in annotations against the user's definitions."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ..data.definitions import FrameDefinition, OwnDefinitions, suggestion
from ..data.frames import NO_FRAME
from ..data.records import FrameAnnotation, Record
from ..syntax.examples import TrainingExample
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError, located


def with_defined_names(
    records: Iterable[Record], definitions: Mapping[str, FrameDefinition]
) -> Iterator[Record]:
    """Yield the records, and raise an error at a name that the user's definitions lack.

    The user's keys that are declared as attributes become the frames' attributes. FrameNet and
    PropBank forbid nothing, as users add frames of their own to them.
    """
    if not isinstance(definitions, OwnDefinitions):
        yield from records
        return
    for record in records:
        frames = []
        for frame in record.frames:
            with located(frame.origin or record.origin):
                is_checked = frame.is_named and not frame.is_unchecked
                frames.append(_with_attributes(frame, definitions) if is_checked else frame)
        yield replace(record, frames=frames)


def _with_attributes(frame: FrameAnnotation, definitions: OwnDefinitions) -> FrameAnnotation:
    """Check a frame's names, and return it with all its attributes in its details."""
    name = str(frame.frame)
    own = {key: value for key, value in frame.keys.items() if value not in (None, "")}
    definitions.check(name, (role.role for role in frame.roles or ()), frame.attributes | own)
    declared = definitions[name].attributes
    if unknown := [attribute for attribute in frame.attributes if attribute not in declared]:
        hint = suggestion(unknown[0], declared)
        raise SemisrlError(f"the attribute {unknown[0]!r} is not defined for {name}{hint}")
    attributes = frame.attributes | {key: own[key] for key in declared if key in own}
    return (
        replace(frame, details=frame.details | {"attributes": attributes}) if attributes else frame
    )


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
