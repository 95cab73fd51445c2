"""What `train` tells the user at its end: what was learned, and how good it probably is."""

import textwrap
from collections import Counter
from dataclasses import replace
from logging import DEBUG

from spacy.language import Language
from spacy.util import minibatch

from ..data.frames import NO_FRAME
from ..evaluation.events import totals
from ..evaluation.tally import Tally
from ..labeling.prediction import frame_writers
from ..models.labeler import Labeler
from ..syntax.examples import TrainingSet, target_of
from ..syntax.lexicon import predicate_at
from ..util.diagnostics import counted, logger
from .builtin import SeedsFrames
from .cross_validation import HeldOutScores, cross_validate
from .pseudo_labels import TEACHER

_WEAKEST, _LISTED_WORDS = 5, 12
_TREES_AT_ONCE = 200
# Outside these numbers of seeds, cross-validation says too little or takes too long.
_MIN_SEEDS, _MAX_SEEDS = 10, 20_000


def log_what_was_learned(nlp: Language, training_set: TrainingSet, *, inferred_spans: bool) -> None:
    """Log a trained pipeline's frames and words, and the style of spans that it inferred."""
    components = frame_writers(nlp)
    finder, labeler = components[0].annotator, components[-1].annotator
    frames = {frame for names in finder.frame_model.frames.values() for frame in names} - {NO_FRAME}
    if inferred_spans and labeler.method != "seeds":
        logger.info(f"The seeds' roles are best matched by --spans {labeler.role_model.spans}")
    predicates = sorted(set(map(str, finder.frame_model.frames)))
    inventory = labeler.role_model.inventory
    roles = {role for frame in (*frames, "") for role in inventory.get(frame, ())}
    logger.info(
        f"Learned {counted(len(frames), 'frame')} "
        f"with {counted(len(roles), 'role name')}, for the predicates: "
        + textwrap.shorten(", ".join(predicates), 300, placeholder=" …")
    )
    if not (isinstance(components[0].trainer.models.frame_model, SeedsFrames) and finder.new_words):
        return
    advice = "--exclude WORD rules one out, and --no-new-words all"
    if not training_set.raw_sample:
        logger.info(f"Frames may also be found on similar words, which --text lists; {advice}")
    elif found := _new_words(finder, training_set):
        sentences = counted(len(training_set.raw_sample), "sentence")
        lines = [f"In {sentences} of the raw text, frames are found on new words too; {advice}:"]
        for frame, words in found.items():
            listed = words.most_common(None if logger.isEnabledFor(DEBUG) else _LISTED_WORDS)
            lines.append(f"{frame}: " + ", ".join(f"{word} ({count})" for word, count in listed))
            if hidden := len(words) - len(listed):
                lines[-1] += f", and {hidden:,} more (--verbose lists them all)"
        logger.info("\n  ".join(lines))


def log_expected_quality(nlp: Language, training_set: TrainingSet, folds: int) -> None:
    """Cross-validate the pipeline's way of training on its seeds, and log the result."""
    components = frame_writers(nlp)
    seeds = training_set.without_teacher(TEACHER).seeds()
    has_roles = any(role.spans for seed in seeds for role in seed.frame.roles)
    if not (has_roles and _MIN_SEEDS <= len(seeds) <= _MAX_SEEDS):
        logger.info(
            f"Cross-validation needs {_MIN_SEEDS} to {_MAX_SEEDS:,} seeds with roles, so the "
            "quality is unknown; `semisrl evaluate` measures it on other annotations"
        )
        return

    def fit(rest: TrainingSet) -> Labeler:
        labelers = [c.trainer.fit_again(c.annotator, nlp.vocab, rest) for c in components]
        return replace(labelers[0], role_model=labelers[-1].role_model)

    if (scores := cross_validate(fit, training_set, folds)).tested:
        left_out = {
            "background": training_set.background,
            "teacher": any(example.teacher == TEACHER for example in training_set.examples),
            "fine-tuned encoder": components[-1].is_trainable,
        }
        lacking = [name for name, was_used in left_out.items() if was_used]
        logger.info(_in_words(scores, lacking))
    else:
        logger.info("Cross-validation needs seeds in several records, so the quality is unknown")


def _new_words(labeler: Labeler, training_set: TrainingSet) -> dict[str, Counter[str]]:
    """Return, by frame, how often each new lemma heads a target in the sample of the raw text."""
    assert labeler.frame_model
    known = {predicate.lemma for predicate in labeler.frame_model.frames}
    found: dict[str, Counter[str]] = {}
    finder = replace(labeler, role_model=None)
    for trees in minibatch(training_set.raw_sample, _TREES_AT_ONCE):
        for tree, frames in finder.annotate(dict.fromkeys(trees, ()), None).items():
            for frame in frames:
                if (lemma := predicate_at(tree, target_of(tree, frame)).lemma) not in known:
                    found.setdefault(frame.name, Counter())[lemma] += 1
    return dict(sorted(found.items()))


def _in_words(scores: HeldOutScores, lacking: list[str]) -> str:
    """Return the scores in words, with the frames and roles that are missed most."""
    targets, roles = totals(scores.from_text)
    lines = [
        f"Cross-validation on {counted(scores.tested, 'seed')} gives an F1 of {targets.f1:.0f} for "
        f"targets, and for roles {roles.f1:.0f} from raw text and {totals(scores.given)[1].f1:.0f} "
        "with frames given. Text that is less like the seeds, or mostly has no frame, scores lower."
    ]
    if lacking:
        lines[0] += f" The folds were trained with no {' or '.join(lacking)}."
    frames = {frame: tally for (frame, role), tally in scores.from_text.items() if role is None}
    fillers = {f"{frame}.{role}": tally for (frame, role), tally in scores.given.items() if role}
    for kind, tallies in ("Frames", frames), ("Roles", fillers):
        # The most errors first, each weighted by how unreliable its label is
        ranked = sorted(tallies.items(), key=lambda item: (-_errors(item[1]), item[0]))
        weakest = [_with_counts(*item) for item in ranked[:_WEAKEST] if _errors(item[1])]
        if weakest:
            lines.append(f"{kind} that most need more seeds: {', '.join(weakest)}")
    return "\n".join(lines)


def _with_counts(name: str, tally: Tally) -> str:
    counts = f"{tally.right:.0f} of {tally.gold:.0f} found"
    if tally.predicted > tally.right:
        counts += f", {tally.predicted - tally.right:.0f} wrong"
    return f"{name} ({counts})"


def _errors(tally: Tally) -> float:
    return (tally.predicted + tally.gold - 2 * tally.right) * (1 - tally.f1 / 100)
