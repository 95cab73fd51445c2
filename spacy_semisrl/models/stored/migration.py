"""Bringing the states and the configs of earlier releases up to date.

No other module knows what an old state lacks.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import srsly
from spacy.strings import hash_string  # type: ignore[attr-defined]

from ...util.errors import SemisrlError

State = dict[str, Any]

RETIRED_KEYS = ("C", "classifier", "cross_validate", "vectors")

_OLD_C = 0.1
_FAST_CLASSIFIER = {"C": _OLD_C, "projection_weight": 0.05, "finder_weight": 0.3, "bias": 0.05}
_PAPER_CLASSIFIER = {"C": _OLD_C, "projection_weight": 1.0}


@dataclass(frozen=True)
class RetiredSettings:
    """The settings that every config of release 0.1 has, as spaCy wrote out their defaults.

    Attributes:
        C: That of `frame_identifier`.
        classifier: The settings of `semisrl.FastClassifier.v1` or `semisrl.PaperClassifier.v1`.
        cross_validate: That of `role_labeler`, which only the preset "paper" turned off.
        vectors: The frozen encoder of the preset "accurate", which its state fills.
    """

    C: float | None = None
    classifier: Mapping[str, float] | None = None
    cross_validate: bool | None = None
    vectors: Any = None

    def __bool__(self) -> bool:
        return self.C is not None or self.classifier is not None or self.vectors is not None

    def method(self, method: str | None, needs_corpus: bool) -> str | None:
        """Return what `method` meant: constituents or an encoder to fine-tune overruled it."""
        return "corpus" if self and needs_corpus else method

    def check(self, method: str | None) -> None:
        """Raise an error if training would ignore a setting that is not its old default."""
        if self.vectors is not None:
            raise SemisrlError(
                "role_labeler no longer trains with the setting vectors; in its place give "
                'reader = {"@misc": "semisrl.Reader.v1"}, which is more accurate'
            )
        if self.C not in (None, _OLD_C):
            raise SemisrlError(
                'frame_identifier no longer has the setting C; give it as frame_model = {"@misc": '
                f'"semisrl.SVMFrameModel.v1", "C": {self.C}}}'
            )
        is_paper = method == "svm" and self.classifier == _PAPER_CLASSIFIER
        if self.classifier not in (None, _FAST_CLASSIFIER) and not is_paper:
            raise SemisrlError(
                "role_labeler no longer has the setting classifier; for SVMs, give role_model = "
                '{"@misc": "semisrl.SVMRoleModel.v1"}, which takes C and projection_weight'
            )
        if self.cross_validate is False and not is_paper:
            raise SemisrlError("role_labeler no longer has the setting cross_validate; remove it")


def migrated(state: State, retired: RetiredSettings) -> State:
    """Return a component's state of versions 1 to 6 in the layout of version 7."""
    annotator: Any = _annotator_before_5(state) if state["version"] < 5 else state["annotator"]
    if annotator and "patterns" in annotator:
        annotator = {"word_space": None, "diathesis": False} | annotator
        if space := annotator["word_space"]:
            words = space.pop("words")
            space["rows"] = _hashed(words, range(len(words)))
    elif annotator:
        annotator.setdefault("encoder", None)
        for key in "frame_model", "role_model":
            annotator[key] = annotator[key] and _model(annotator[key], retired)
        if "encoder" in annotator["scorers"]:
            annotator["scorers"]["encoder"] = _encoder(annotator["scorers"]["encoder"])
    defaults: State = {"descriptions": {}, "status_model": None, "definitions": None}
    if state.get("status_model"):
        weights = state["status_model"]["weights"]
        state["status_model"] = {"weights": _hashed(weights, weights.values())}
    return defaults | state | {"annotator": annotator}


def _hashed(words: Iterable[str], values: Iterable[Any]) -> State:
    """Return the state of a HashedWords, in place of a table whose words could be read."""
    return {"hashes": list(map(hash_string, words)), "values": list(values)}


def _model(state: State, retired: RetiredSettings) -> State:
    """Return the state of a frame model or a role model with all the keys that it has today."""
    if state["kind"] in ("word_frames", "head_roles"):
        space = state["word_space"]
        state = state | {"word_space": _hashed(space["words"], space["vectors"])}
    if state["kind"] == "word_frames":
        state["expansion"] |= {"trusts_pruned": True}
        return state | {"reads_sentence": False, "threshold": 0.3, "screen": None}
    if state["kind"] == "svm_frames":
        return {"backs_off": False} | state
    if state["kind"] == "svm_roles":
        return _svm_roles(state, retired)
    if state["kind"] == "loglinear_frames":
        return state | {"lexicon": {"misparsed": [], "has_rivals": False} | state["lexicon"]}
    if state["kind"] == "loglinear_roles":
        state = {"repeated": {}, "classes": None, "is_wide": False, "phrase_scheme": None} | state
        if state.get("svm"):
            return state | {"kind": "stacked_roles", "svm": _svm_roles(state["svm"], retired)}
    return state


def _svm_roles(state: State, retired: RetiredSettings) -> State:
    """Return the state with its kind of classifier, and the settings that the config held."""
    # Versions 1 and 2 scored by this curve.
    classifier = {"calibration": (2.0, 0.0)} | state["classifier"]
    # Only the fast classifier has conjunctions of features.
    if not any(" " in template for template in classifier["finding"]):
        return state | {"kind": "svm_roles", "classifier": classifier}
    settings = _FAST_CLASSIFIER | dict(retired.classifier or {})
    classifier |= {name: settings[name] for name in ("finder_weight", "bias")}
    return state | {"kind": "fast_svm_roles", "classifier": classifier}


def _encoder(content: bytes) -> bytes:
    """Return a fine-tuned Thinc model, whose description names its heads and its settings."""
    model = srsly.msgpack_loads(content)
    if model["nodes"][0]["name"] != "semisrl_encoder":
        return content
    network = srsly.msgpack_loads(model["shims"][0][0])
    old = network["description"]
    is_large, tasks = old.pop("is_large", False), ["targets", "frames", "roles"]
    if old.pop("has_tagger", False):
        tasks.append("tags")
    new = {"tasks": tasks, "rich_features": is_large, "bfloat16": is_large, "glosses": 0} | old
    model["shims"][0][0] = srsly.msgpack_dumps(network | {"description": new})
    return srsly.msgpack_dumps(model)


def _annotator_before_5(state: State) -> State | None:
    """Return the annotator of versions 1 to 4, whose kinds of models are told by their keys."""
    scorers = {"encoder": state["model"]} if state.get("model") else {}

    def ensemble(old: State, has_svm: bool = False) -> State:
        loglinear, encoder, bias, *svm = old["mix"]
        weights = {"loglinear": loglinear} | dict.fromkeys(scorers, encoder)
        weights |= {"svm": svm[0]} if has_svm else {}
        return {"task": old["task"], "weights": weights, "bias": bias, "loglinear": old["model"]}

    if "identifier" not in state:
        return state["projector"]
    frames, roles = state["identifier"], state.get("labeler")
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
    return (frames or roles) and {"frame_model": frames, "role_model": roles, "scorers": scorers}
