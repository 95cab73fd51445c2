"""Restoring a Labeler from a component's state, of this format version or an earlier one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from spacy.vocab import Vocab

from ...util.errors import check_choice
from ..ensemble import Scorer
from ..labeler import Labeler
from ..paper.classifier import RoleClassifier
from ..protocols import ContextualEncoder

# The module and class of each kind of model. Only the one that is stored is imported.
_KINDS = {
    "svm_frames": ("paper.frames", "SVMFrameModel"),
    "svm_roles": ("paper.roles", "SVMRoleModel"),
    "loglinear_frames": ("corpus.frames", "LogLinearFrameModel"),
    "loglinear_roles": ("corpus.roles", "LogLinearRoleModel"),
    "word_frames": ("seeds.frames", "WordFrameModel"),
    "head_roles": ("seeds.roles", "HeadRoleModel"),
}


@dataclass(frozen=True)
class LoadContext:
    """What a stored model needs from the pipeline and its config.

    Attributes:
        vocab: The pipeline's vocabulary, with its word vectors.
        classifier: The component's setting of that name.
        scorers: The scorers that the component's ensembles share.
        encoder: The component's setting `vectors`.
    """

    vocab: Vocab
    classifier: RoleClassifier | None
    scorers: Mapping[str, Scorer]
    encoder: ContextualEncoder | None = None


def load_labeler(state: dict[str, Any], context: LoadContext) -> Labeler:
    """Restore what `Labeler.to_state` returned."""
    # Preset accurate names two encoders, of which training took one.
    scorers = {name: context.scorers[name] for name in state["scorers"]}
    for name, scorer in scorers.items():
        scorer.from_state(state["scorers"][name])
    encoder = context.encoder if state.get("encoder") else None
    if encoder:
        encoder.from_state(state["encoder"])
    elif state.get("encoder"):
        raise KeyError("vectors")
    context = replace(context, scorers=scorers, encoder=encoder)
    frame_model, role_model = (
        state[key] and _load_model(state[key], context) for key in ("frame_model", "role_model")
    )
    return Labeler(frame_model, role_model, scorers, encoder=encoder)


def _load_model(state: dict[str, Any], context: LoadContext) -> Any:
    check_choice("the kind of the stored model", state["kind"], _KINDS)
    module, name = _KINDS[state["kind"]]
    return getattr(import_module(f"..{module}", __package__), name).from_state(state, context)


def migrated(state: dict[str, Any]) -> dict[str, Any]:
    """Return a component's state of versions 1 to 4 in the layout of version 5.

    Those versions did not name the kinds of their models, so they are told by their keys.
    """
    scorers = {"encoder": state["model"]} if state.get("model") else {}

    def ensemble(old: dict[str, Any], has_svm: bool = False) -> dict[str, Any]:
        loglinear, encoder, bias, *svm = old["mix"]
        weights = {"loglinear": loglinear} | dict.fromkeys(scorers, encoder)
        weights |= {"svm": svm[0]} if has_svm else {}
        return {"task": old["task"], "weights": weights, "bias": bias, "loglinear": old["model"]}

    if not state.keys() & {"identifier", "projector"}:
        raise KeyError("identifier")
    frames, roles = state.get("identifier"), state.get("labeler")
    if frames and "namer" in frames:
        detector = frames["detector"] and ensemble(frames["detector"])
        frames = frames | {"detector": detector, "classifier": ensemble(frames["namer"])}
        frames["kind"] = "loglinear_frames"
    elif frames:
        frames = frames | {"kind": "svm_frames"}
    if roles and "judge" in roles:
        classifier = ensemble(roles["judge"], bool(roles["advisor"]))
        roles = roles | {"pruner": roles["finder"], "classifier": classifier}
        roles |= {"svm": roles["advisor"], "kind": "loglinear_roles"}
    elif roles:
        roles = roles | {"kind": "svm_roles"}
    labeler = (frames or roles) and {"frame_model": frames, "role_model": roles, "scorers": scorers}
    return state | {"annotator": state.get("projector") or labeler}
