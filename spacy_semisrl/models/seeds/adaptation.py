"""Adapting a role model that has a reader to raw text: self-training, and calibration."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.special import expit, logit
from spacy.util import minibatch

from ...data.frames import NO_FRAME, Frame
from ...syntax.examples import TrainingExample, TrainingSet
from ...syntax.phrases import runs
from ...syntax.tree import DependencyTree
from ...util.progress import track
from ..protocols import FrameModel
from ..text import Target, TextBatch
from .negatives import show_any_word
from .questions import QuestionRoleModel
from .roles import HeadRoleModel

# Calibration takes at least and at most so many targets, and may move the bias this far.
_MIN_TARGETS, _MAX_TARGETS, _MAX_SHIFT = 30, 120, 2.0
# A handful of fillers says little of how many an event has, so they move it less.
_FEW_AND_ENOUGH = 15, 45
# Self-training labels this many further targets. It gains nothing once the seeds are so many that
# the reader finds all roles in one pass.
_SELF_LABELLED = 400
# Its roles are held to a higher threshold than usual, as the wrong ones would be learned too.
_THRESHOLD = 0.3
_SENTENCES_AT_ONCE, _TARGETS_AT_ONCE = 300, 40
_TEACHER = "its own reader"


def adapted(
    model: QuestionRoleModel,
    frame_model: FrameModel,
    training_set: TrainingSet,
    fit: Callable[[TrainingSet], HeadRoleModel],
) -> QuestionRoleModel:
    """Return a model that has learned from the events that `frame_model` finds in the raw text.

    Both its parts label some of them, and `fit` trains the log-linear part again with those. That
    spreads what the reader knows to the part that decides which questions are asked. The other
    events calibrate the result. Typed seeds leave it as it is, as they find too few real events.
    """
    if not show_any_word(training_set):
        return model
    wanted = 0 if model.reader.columns else _SELF_LABELLED
    found = _surest_targets(frame_model, training_set.raw_sample)
    known = (target for target in found if model.roles.knows(target.frame))
    targets = list(islice(known, _MAX_TARGETS + wanted))
    held_out, unlabelled = targets[:_MAX_TARGETS], targets[_MAX_TARGETS:]
    if unlabelled:
        labelled = _labelled(calibrated(model, held_out, training_set), unlabelled)
        extended = replace(training_set, examples=[*training_set.examples, *labelled])
        model = model.with_loglinear(fit(extended))
    return calibrated(model, held_out, training_set)


def calibrated(
    model: QuestionRoleModel, targets: Sequence[Target], training_set: TrainingSet
) -> QuestionRoleModel:
    """Return the model with a bias under which the targets have as many roles as the seeds do.

    How readily a reader gives no answer varies widely with few seeds, and cannot be seen on those
    that it was trained on.
    """
    events, roles = Counter[str](), Counter[str]()
    for seed in training_set.with_known_roles():
        if seed.is_seed:
            events[seed.frame.name] += 1
            roles[seed.frame.name] += sum(bool(role.spans) for role in seed.frame.roles)
    targets = [target for target in targets if events[target.frame]]
    if len(targets) < _MIN_TARGETS:
        return model
    text = TextBatch(target.tree for target in targets)
    joined, unasked = replace(model, damping=1).joined_and_unasked(text, targets)
    wanted = sum(roles[target.frame] / events[target.frame] for target in targets)
    wanted -= sum(filler.score for _, filler in unasked)
    shifts = np.linspace(-_MAX_SHIFT, _MAX_SHIFT, 81)
    expected = expit(logit([filler.score for _, filler in joined]) + shifts[:, None]).sum(axis=1)
    trust = np.interp(roles.total(), _FEW_AND_ENOUGH, (0, 1))
    return replace(model, bias=model.bias + float(trust * shifts[abs(expected - wanted).argmin()]))


def _surest_targets(model: FrameModel, raw: Sequence[DependencyTree]) -> Iterator[Target]:
    """Yield the likelier half of the targets that a model finds."""
    for trees in minibatch(raw, _SENTENCES_AT_ONCE):
        if instances := [instance for tree in trees for instance in model.lexicon.find(tree)]:
            predicted = model.predict(TextBatch(trees), instances, [False] * len(instances))
            found = [(i, name, score) for i, name, score in predicted if name != NO_FRAME]
            middle = np.median([score for *_, score in found] or 0)
            yield from (Target(i.tree, i.target, name) for i, name, p in found if p >= middle)


def _labelled(model: QuestionRoleModel, targets: Sequence[Target]) -> Iterator[TrainingExample]:
    """Yield the targets with the model's roles. As pseudo-labels, they leave no word in a model."""
    for batch in minibatch(track(targets, "Labeling the raw text"), _TARGETS_AT_ONCE):
        predicted = model.predict(TextBatch(target.tree for target in batch), batch, _THRESHOLD)
        for target, roles in zip(batch, predicted, strict=True):
            pieces = tuple(target.tree.doc[run[0] : run[-1] + 1] for run in runs(target.words))
            frame = Frame(target.frame, pieces, roles or (), seed=_TEACHER)
            yield TrainingExample(target.tree, frame, "the raw text", "", teacher=_TEACHER)
