"""A file's layers, and which of them holds the frames."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...errors import SemisrlError

FORMAT = "#FORMAT=WebAnno TSV 3"
UNTYPED = "uima.tcas.Annotation"
# Before a frame's name, as in .roles
UNCHECKED = "? "

_ROLE = "ROLE_"


class Slot(NamedTuple):
    """Its roles stand in `column`, and their fillers, of the layer `filler`, in the next."""

    declaration: str
    filler: str
    column: int

    @property
    def name(self) -> str:
        return self.declaration.partition(":")[2].partition("_")[0] or self.declaration


@dataclass
class Layer:
    name: str
    is_span: bool
    columns: range
    features: dict[str, int] = field(default_factory=dict)
    slots: list[Slot] = field(default_factory=list)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


def layer_from(line: str, first: int, place: str) -> Layer:
    """From a line of the header. A layer with no feature has a column all the same."""
    name, *declared = line[len("#T_SP=") :].rstrip("|").split("|")
    layer = Layer(name, line.startswith("#T_SP"), range(first, first + max(1, len(declared))))
    columns = iter(enumerate(declared, first))
    for column, feature in columns:
        if not feature.startswith(_ROLE):
            layer.features[feature] = column
        elif filler := next(columns, None):
            layer.slots.append(Slot(feature, filler[1], column))
        else:
            raise SemisrlError(f"{place}: a slot feature must be followed by its fillers' layer")
    return layer


def chosen(layers: list[Layer], asked: str | None, place: str) -> tuple[Layer, str | None] | None:
    """The layer of frames and the feature that names them, if the file has that layer."""
    name, _, feature = (asked or "").partition(":")
    spans = [layer for layer in layers if layer.is_span]
    found = [its for its in spans if (name in (its.name, its.short_name) if name else its.slots)]
    if not found:
        return None
    layer = found[0]
    if len(found) > 1:
        names = ", ".join(its.name if name else its.short_name for its in found)
        raise SemisrlError(f"{place}: choose the layer of frames with --layer, of: {names}")
    if feature in layer.features or (not feature and len(layer.features) < 2):
        return layer, feature or next(iter(layer.features), None)
    raise SemisrlError(
        f"{place}: choose the feature that names the frame with --layer {layer.short_name}:FEATURE"
        f", of: {', '.join(layer.features) or 'none'}"
    )
