"""The layers that a WebAnno file declares, and choosing those that hold the frames."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...util.errors import SemisrlError

FORMAT = "#FORMAT=WebAnno TSV 3"
UNTYPED = "uima.tcas.Annotation"

_ROLE, _BASE = "ROLE_", "BT_"
# Its relations are syntax, so it is read only if it is named.
_DEPENDENCIES = "de.tudarmstadt.ukp.dkpro.core.api.syntax.type.dependency.Dependency"
# The built-in layers have their label in a feature of one of these names.
_LABEL_FEATURES = ("label", "value")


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
    """An annotation layer, with its columns and the column of each plain feature.

    A layer of relations names the span layer that they join as its `base`. Its last column has the
    span at which each relation starts.
    """

    name: str
    is_span: bool
    columns: range
    features: dict[str, int] = field(default_factory=dict)
    slots: list[SlotFeature] = field(default_factory=list)
    base: str | None = None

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
        if line.startswith("#T_RL") and feature.startswith(_BASE):
            layer.base = feature.removeprefix(_BASE)
        elif not feature.startswith(_ROLE):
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


def choose_relations(
    layers: list[Layer], asked: str | None, place: str
) -> list[tuple[Layer, str | None]]:
    """Return a span layer and the layer of relations on it, each with the feature of its labels.

    `asked` may name either layer, or both with a comma between. The list is empty if there is no
    such pair, or if a layer with slot features is meant.
    """
    named = dict(part.strip().partition(":")[::2] for part in asked.split(",")) if asked else {}
    spans = {layer.name: layer for layer in layers if layer.is_span}

    def names_of(layer: Layer) -> set[str]:
        return named.keys() & {layer.name, layer.short_name}

    pairs = [
        (base, layer)
        for layer in layers
        if (base := spans.get(layer.base or ""))
        and named.keys() <= names_of(base) | names_of(layer)
        and (names_of(layer) or not (base.slots or layer.name == _DEPENDENCIES))
    ]
    if not pairs or (not named and any(layer.slots for layer in layers)):
        return []
    if len(pairs) > 1:
        names = ", ".join(relations.short_name for _, relations in pairs)
        raise SemisrlError(f"{place}: choose the layer of roles with --layer, of: {names}")
    chosen = []
    for layer in pairs[0]:
        wanted = [named[name] for name in names_of(layer) if named[name]]
        usual = [name for name in _LABEL_FEATURES if name in layer.features]
        features = wanted or usual[:1] or list(layer.features)
        if features[1:] or not layer.features.keys() >= set(features):
            both = ",".join(f"{layer.short_name}:FEATURE" for layer in pairs[0])
            raise SemisrlError(
                f"{place}: choose the features that hold the labels with --layer {both}; "
                f"{layer.short_name} has: {', '.join(layer.features) or 'none'}"
            )
        chosen.append((layer, features[0] if features else None))
    return chosen
