"""Turning a component's `method` into its frame model and its role model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

from thinc.api import Model

from ..models.ensemble import Scorer
from ..models.labeler import Labeler
from ..models.neural.reader import Reader
from ..models.propbank import is_numbered
from ..models.protocols import FrameModel, ModelTrainer, RoleModel
from ..syntax.examples import ENOUGH_RUNNING_TEXT, TrainingSet
from ..syntax.phrases import check_spans
from ..util.diagnostics import logger
from ..util.errors import SemisrlError, check_choice
from .builtin import (
    BuiltInTrainer,
    CorpusFrames,
    CorpusRoles,
    ProbedFrames,
    QuestionRoles,
    SeedsFrames,
    SeedsRoles,
    SVMFrames,
    SVMRoles,
)
from .cross_validation import held_out_f1

METHODS = ("auto", "seeds", "corpus", "svm")
# Below this many seeds, "auto" takes "seeds" untried.
_FEW = 300
# From this many seeds on, or ENOUGH_RUNNING_TEXT in complete records, enough is known to find the
# frames that are only defined, and to trust a fine-tuned encoder.
_ENOUGH = 5_000
# From this many seeds on, "auto" takes "corpus" untried, and its richest settings pay.
_LARGE_CORPUS = 20_000
_BUILT_IN_SCORERS = ("loglinear", "feedforward", "encoder", "span_tagger", "linking", "preferences")


class Models(NamedTuple):
    """The trainers of a component's two models. It may lack either."""

    frame_model: ModelTrainer[FrameModel] | None = None
    role_model: ModelTrainer[RoleModel] | None = None

    def read(self) -> bool:
        """Return whether either needs the component's reader."""
        return any(isinstance(model, ProbedFrames | QuestionRoles) for model in self)

    def without_reader(self) -> "Models":
        """Return the same models, less what a reader adds to them."""
        frames, roles = self
        return Models(
            SeedsFrames() if isinstance(frames, ProbedFrames) else frames,
            SeedsRoles() if isinstance(roles, QuestionRoles) else roles,
        )


def method_of(trainer: object) -> str | None:
    """Return the method that a trainer belongs to, or None if it is not the library's."""
    return trainer.method if isinstance(trainer, BuiltInTrainer) else None


@dataclass(frozen=True, kw_only=True)
class LabelerSettings:
    """The settings of `frame_identifier` and `role_labeler`, which docs/python.md explains.

    Attributes:
        find_roles: Whether there is a role model.
        given: The models that the config names. `method` chooses the others.
    """

    find_frames: bool = True
    find_roles: bool = True
    method: str | None = None
    given: Models = field(default_factory=Models)
    spans: str | None = None
    inherited: bool = True
    syntax: str = "dependencies"
    model: Model[Any, Any] | None = None
    reader: Reader | None = None
    scorers: Mapping[str, Scorer] = field(default_factory=dict)
    new_words: bool = True
    exclude: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_spans(self.spans)
        check_choice("method", self.method or "seeds", METHODS)
        check_choice("syntax", self.syntax, ("dependencies", "constituents"))
        if taken := [name for name in self.scorers if name in _BUILT_IN_SCORERS]:
            raise SemisrlError(f"a scorer is called {taken[0]!r}, which is a built-in name")

    def possible_methods(self) -> list[str]:
        """Return the methods that `method` may stand for. If all conflict, raise an error."""
        wanted = [self.method] if self.method and self.method != "auto" else ["seeds", "corpus"]
        conflicts = {method: self.conflict(method) for method in wanted}
        if all(conflicts.values()):
            raise SemisrlError(", and ".join(dict.fromkeys(conflicts.values())))
        return [method for method, conflict in conflicts.items() if not conflict]

    def conflict(self, method: str) -> str:
        """Return why a method and the given models cannot follow the other settings, or ""."""
        frames, roles = (method_of(trainer) if trainer else method for trainer in self.given)
        for key, own in ("frame_model", frames), ("role_model", roles):
            if self.method == method and own not in (method, None):
                return f'method is "{method}", but {key} is of the method "{own}"; leave out one'
        if self.syntax == "constituents" and roles in ("seeds", "svm"):
            return f'the method "{roles}" reads no constituents; take the method "corpus"'
        if self.find_roles and roles == "corpus" and self.spans == "mention":
            return (
                'the method "corpus" learns spans as marked, or their heads; '
                "leave out --spans mention"
            )
        if self.find_roles and roles == "corpus" and not self.inherited:
            return 'the method "corpus" always finds inherited arguments; leave out `inherited`'
        in_use = set(compress((frames, roles), (self.find_frames, self.find_roles)))
        if self.scorers and in_use == {"svm"}:
            return 'the method "svm" has no ensemble for `scorers` to join'
        is_tuned = self.model is not None and roles == "corpus"
        for name, trainer in zip(("glosses", "span_tagger"), self.given, strict=True):
            if method_of(trainer) and getattr(trainer, name, False) and not is_tuned:
                return f'{name} needs the setting `model`, and roles by the method "corpus"'
        if self.reader is None and self.given.read():
            return "the frame_model or the role_model needs the setting `reader`"
        is_chosen = None in compress(self.given, (self.find_frames, self.find_roles))
        is_read = self.reader and (self.given.read() or (is_chosen and method == "seeds"))
        if (self.model is not None or self.reader) and not (is_tuned or is_read):
            return (
                f'the method "{roles or frames}" would leave the encoder unused: "seeds" takes '
                'the setting `reader`, and "corpus" takes `model`'
            )
        return ""


def choose_models(
    settings: LabelerSettings,
    training_set: TrainingSet,
    fit: Callable[[Models, TrainingSet], Labeler],
) -> Models:
    """Return the models that the config names, and those that its `method` stands for.

    Args:
        settings: The component's settings.
        training_set: Its size decides what "auto" means, and the settings of the method "corpus".
        fit: Trains models with no encoder, for "auto" to compare them.
    """
    if settings.given.frame_model and not settings.find_frames:
        raise SemisrlError("there is a frame_model, but find_frames is false; leave out one")
    is_auto, count = settings.method == "auto", len(training_set.seeds())
    methods = settings.possible_methods()
    if is_auto and count >= _LARGE_CORPUS:
        methods = methods[-1:]
    elif settings.reader and is_numbered({seed.frame.name for seed in training_set.seeds()}):
        # A name such as ARG1 makes no question.
        methods = methods[-1:]
    elif settings.reader or any(example.teacher for example in training_set.examples):
        # A reader gains more than the choice of a method could, and "corpus" learns far less from
        # a teacher's noisy labels.
        methods = methods[:1]
    if is_auto and "seeds" in methods:
        settings = _with_lexicon(settings, training_set)
    options = {method: _models_of(method, settings, training_set) for method in methods}
    if is_auto and count >= _FEW and options[methods[0]] != options[methods[-1]]:
        return best_models(options, training_set, fit)
    return options[methods[0]]


def best_models(
    options: Mapping[str, Models],
    training_set: TrainingSet,
    fit: Callable[[Models, TrainingSet], Labeler],
) -> Models:
    """Return the option with the highest F1 on held-out seeds or, with none of those, the first."""
    f1 = {}
    for method, models in options.items():
        if (score := held_out_f1(partial(fit, models), training_set)) is None:
            return models
        f1[method] = score
    best = max(f1, key=f1.__getitem__)
    logger.info(
        f"Chose the method {best} for {'roles' if options[best].role_model else 'frames'}: the F1 "
        "on held-out seeds is " + ", and ".join(f"{f1[method]:.1f} for {method}" for method in f1)
    )
    return options[best]


def _with_lexicon(settings: LabelerSettings, training_set: TrainingSet) -> LabelerSettings:
    """Return the settings with the frame model of "corpus", if definitions list words for it."""
    # With a background, the definitions only relate its frames to each other.
    has_lexicon = training_set.definitions and not training_set.background
    if not (has_lexicon and settings.find_frames) or settings.given.frame_model:
        return settings
    frames = _corpus_models(replace(settings, model=None), training_set).frame_model
    changed = replace(settings, given=settings.given._replace(frame_model=frames))
    if changed.conflict("seeds"):
        return settings
    logger.info(
        "Chose the method corpus for frames, to find them on the words that the definitions "
        "list too; --method seeds does without those"
    )
    return changed


def _models_of(method: str, settings: LabelerSettings, training_set: TrainingSet) -> Models:
    """Return the given models, and a method's in place of those that are missing."""
    if method == "corpus":
        models = _corpus_models(settings, training_set)
    elif method == "svm":
        models = Models(SVMFrames(), SVMRoles())
    elif settings.reader:
        models = Models(ProbedFrames(), QuestionRoles())
    else:
        models = Models(SeedsFrames(), SeedsRoles())
    return Models(
        (settings.given.frame_model or models.frame_model) if settings.find_frames else None,
        (settings.given.role_model or models.role_model) if settings.find_roles else None,
    )


def _corpus_models(settings: LabelerSettings, training_set: TrainingSet) -> Models:
    """Return the models of the method "corpus", with the settings that pay for this much data."""
    from ..models.corpus.roles import are_heads  # This loads Numba.

    count, is_defined = len(training_set.seeds()), bool(training_set.definitions)
    is_large = count >= _LARGE_CORPUS
    given = settings.given.role_model
    has_encoder = settings.model is not None and (given is None or method_of(given) == "corpus")
    is_tuned = is_large and has_encoder
    knows_enough = count >= _ENOUGH or training_set.count_in_complete() >= ENOUGH_RUNNING_TEXT
    has_background = len(training_set.background) >= _ENOUGH
    frames = CorpusFrames(
        defined_frames=is_defined and knows_enough,
        rivals=is_large and training_set.has_running_text(),
        glosses=is_defined and is_tuned,
    )
    roles = CorpusRoles(
        defined_frames=is_defined and is_large,
        wide_candidates=is_large and settings.syntax == "dependencies",
        rich_features=is_large,
        feedforward=is_large,
        span_tagger=is_tuned and not are_heads(training_set.with_roles(), settings.spans),
        damped_encoder=has_encoder and not knows_enough and not has_background,
        bfloat16=is_tuned,
    )
    return Models(frames, roles)
