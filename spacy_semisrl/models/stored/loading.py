"""Restoring one of the library's own models from its state."""

from importlib import import_module
from typing import Any

from ...util.errors import SemisrlError
from ..protocols import ModelContext

# The module and class of each kind of model. Only the one that is stored is imported.
_KINDS = {
    "svm_frames": ("paper.frames", "SVMFrameModel"),
    "svm_roles": ("paper.roles", "SVMRoleModel"),
    "loglinear_frames": ("corpus.frames", "LogLinearFrameModel"),
    "loglinear_roles": ("corpus.roles", "LogLinearRoleModel"),
    "word_frames": ("seeds.frames", "WordFrameModel"),
    "head_roles": ("seeds.roles", "HeadRoleModel"),
    "probed_frames": ("seeds.probe", "ProbedFrameModel"),
    "question_roles": ("seeds.questions", "QuestionRoleModel"),
    "fast_svm_roles": ("stored.fast_svms", "FastRoleModel"),
    "stacked_roles": ("stored.stacking", "StackedRoleModel"),
}


def load_model(state: dict[str, Any], context: ModelContext) -> Any:
    """Restore a frame model or a role model by the kind that its state names."""
    if state.get("kind") not in _KINDS:
        raise SemisrlError(
            "the stored model is none of this library's; name its registered function in the "
            "component's block frame_model or role_model"
        )
    module, name = _KINDS[state["kind"]]
    return getattr(import_module(f"..{module}", __package__), name).from_state(state, context)
