"""The layers that a WebAnno file declares, and choosing the one that holds the frames."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...util.errors import SemisrlError

FORMAT = "#FORMAT=WebAnno TSV 3"
UNTYPED = "uima.tcas.Annotation"

_ROLE = "ROLE_"


class SlotFeature(NamedTuple):
    """A feature that links an annotation to its role fillers.

    The role names are in `column`, and the next column refers to the fillers, which are annotations
    of the layer `filler`.
    """

    declaration: str
    filler: str
    column: int

    @property
    def name(self) -> str:
        """Return the feature's short name, such as "arguments"."""
        return self.declaration.partition(":")[2].partition("_")[0] or self.declaration


@dataclass
class Layer:
    """An annotation layer, with its columns and the column of each plain feature."""

    name: str
    is_span: bool
    columns: range
    features: dict[str, int] = field(default_factory=dict)
    slots: list[SlotFeature] = field(default_factory=list)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


def layer_from(line: str, first: int, place: str) -> Layer:
    """Parse a header line into a layer whose columns start at `first`.

    A layer with no feature still has one column.
    """
    name, *declared = line[len("#T_SP=") :].rstrip("|").split("|")
    layer = Layer(name, line.startswith("#T_SP"), range(first, first + max(1, len(declared))))
    columns = iter(enumerate(declared, first))
    for column, feature in columns:
        if not feature.startswith(_ROLE):
            layer.features[feature] = column
        elif filler := next(columns, None):
            layer.slots.append(SlotFeature(feature, filler[1], column))
        else:
            raise SemisrlError(f"{place}: a slot feature must be followed by its fillers' layer")
    return layer


def choose_layer(
    layers: list[Layer], asked: str | None, place: str
) -> tuple[Layer, str | None] | None:
    """Return the layer of frames and the feature that names them, or None if there is none.

    `asked` is the value of --layer. Without it, the span layer that has slot features is taken.
    """
    name, _, feature = (asked or "").partition(":")
    spans = [layer for layer in layers if layer.is_span]
    found = [
        layer
        for layer in spans
        if (name in (layer.name, layer.short_name) if name else layer.slots)
    ]
    if not found:
        return None
    layer = found[0]
    if len(found) > 1:
        names = ", ".join(layer.name if name else layer.short_name for layer in found)
        raise SemisrlError(f"{place}: choose the layer of frames with --layer, of: {names}")
    if feature in layer.features or (not feature and len(layer.features) < 2):
        return layer, feature or next(iter(layer.features), None)
    raise SemisrlError(
        f"{place}: choose the feature that names the frame with --layer {layer.short_name}:FEATURE"
        f", of: {', '.join(layer.features) or 'none'}"
    )
