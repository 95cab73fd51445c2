"""The models. What this module names is public: all that a model of a user's own needs."""

from ..syntax.examples import TrainingExample, TrainingSet
from ..syntax.lexicon import Lexicon, PredicateInstance, PredicateType
from ..syntax.tree import DependencyTree
from .protocols import FrameModel, ModelContext, ModelTrainer, RoleModel
from .text import Target, TextBatch

__all__ = [
    "DependencyTree",
    "FrameModel",
    "Lexicon",
    "ModelContext",
    "ModelTrainer",
    "PredicateInstance",
    "PredicateType",
    "RoleModel",
    "Target",
    "TextBatch",
    "TrainingExample",
    "TrainingSet",
]
