"""The weights of the members of each ensemble, until `--dev` fits them."""

from ..ensemble import Ensemble
from ..protocols import ModelContext

# The workflow `framenet` fits these, and `train --dev --verbose` prints them.
_WITHOUT_ENCODER = {
    "targets": {"loglinear": 0.9, "bias": 0.18},
    "frames": {"loglinear": 0.75, "bias": 0.0},
    "roles": {"loglinear": 0.95, "bias": -0.05},
}
_WITH_ENCODER = {
    "targets": {"loglinear": 0.46, "encoder": 0.21, "bias": 0.35},
    "frames": {"loglinear": 0.37, "encoder": 0.28, "bias": 0.0},
    "roles": {"loglinear": 0.44, "encoder": 0.38, "bias": 0.09},
}
# An encoder that has learned a few seeds by heart gives huge logits, and would drown out the rest.
_WITH_DAMPED_ENCODER = {"loglinear": 0.95, "encoder": 0.03, "bias": 0.15}
_WITH_TAGGER = {"loglinear": 0.54, "span_tagger": 0.22, "bias": -0.04}


def completed(ensemble: Ensemble, context: ModelContext, *, is_damped: bool = False) -> Ensemble:
    """Add the fine-tuned encoder to an ensemble, if there is one, and set the default weights."""
    # Beside a span tagger, the encoder's scores of the candidates gain nothing.
    if "encoder" in context.scorers and "span_tagger" not in ensemble.scorers:
        ensemble.add("encoder", context.scorers["encoder"])
    members = ensemble.scorers
    table = (_WITH_ENCODER if "encoder" in members else _WITHOUT_ENCODER)[ensemble.task]
    if "span_tagger" in members:
        table = _WITH_TAGGER
    elif is_damped and "encoder" in members:
        table = _WITH_DAMPED_ENCODER
    if "feedforward" in members:
        table = table | dict.fromkeys(("loglinear", "feedforward"), table["loglinear"] / 2)
    ensemble.weights, ensemble.bias = {name: table[name] for name in members}, table["bias"]
    return ensemble
