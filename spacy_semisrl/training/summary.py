"""What `train` tells the user at its end: what was learned, and how good it probably is."""

import textwrap
from collections import Counter
from dataclasses import replace
from logging import DEBUG, INFO

from spacy.language import Language
from spacy.util import minibatch

from ..data.frames import NO_FRAME
from ..labeling.prediction import frame_writers
from ..models.labeler import Labeler
from ..syntax.examples import TrainingSet, target_of
from ..syntax.lexicon import predicate_at
from ..syntax.tree import DependencyTree
from ..util.diagnostics import counted, logger
from .builtin import SeedsFrames
from .estimate import MIN_WITH_EVENT, Sample
from .pseudo_labels import TEACHER

_LISTED_WORDS = 12
_TREES_AT_ONCE, _SENTENCES_TO_ENCODE = 200, 500
# With more seeds, training again takes too long.
_MAX_SEEDS = 20_000
_EVALUATE = "`semisrl evaluate` measures it on other annotations"


def log_what_was_learned(nlp: Language, training_set: TrainingSet, *, inferred_spans: bool) -> None:
    """Log a trained pipeline's frames and words, and the style of spans that it inferred."""
    if not logger.isEnabledFor(INFO):
        return
    components = frame_writers(nlp)
    finder, labeler = components[0].annotator, components[-1].annotator
    frames = {frame for names in finder.frame_model.frames.values() for frame in names} - {NO_FRAME}
    if inferred_spans and labeler.method != "seeds":
        logger.info(f"The seeds' roles are best matched by --spans {labeler.role_model.spans}")
    evoking = (p for p, names in finder.frame_model.frames.items() if frames.intersection(names))
    predicates = sorted(set(map(str, evoking)))
    inventory = labeler.role_model.inventory
    roles = {role for frame in (*frames, "") for role in inventory.get(frame, ())}
    logger.info(
        f"Learned {counted(len(frames), 'frame')} "
        f"with {counted(len(roles), 'role name')}, for the predicates: "
        + textwrap.shorten(", ".join(predicates), 300, placeholder=" …")
    )
    if not (isinstance(components[0].trainer.models.frame_model, SeedsFrames) and finder.new_words):
        return
    advice = "rule one out with --exclude WORD, or all with --no-new-words"
    raw = training_set.raw_sample[: _SENTENCES_TO_ENCODE if finder.encoder else None]
    if not raw:
        logger.info(
            f"Frames may also be found on similar words (give --text to see them); {advice}"
        )
    elif found := _new_words(finder, raw):
        sentences = counted(len(raw), "sentence")
        lines = [f"In {sentences} of the raw text, frames are found on new words too; {advice}:"]
        for frame, words in found.items():
            listed = words.most_common(None if logger.isEnabledFor(DEBUG) else _LISTED_WORDS)
            lines.append(f"{frame}: " + ", ".join(f"{word} ({count})" for word, count in listed))
            if hidden := len(words) - len(listed):
                lines[-1] += f", and {hidden:,} more (--verbose lists them all)"
        logger.info("\n  ".join(lines))


def log_expected_quality(nlp: Language, training_set: TrainingSet, folds: int) -> None:
    """Log the estimate for the pipeline's way of training, or why there is none."""
    if not logger.isEnabledFor(INFO):
        return
    components, sample = frame_writers(nlp), Sample(training_set, folds)

    def fit(rest: TrainingSet) -> Labeler:
        labelers = [c.trainer.fit_again(c.annotator, nlp.vocab, rest) for c in components]
        return replace(labelers[0], role_model=labelers[-1].role_model)

    if len(training_set.without_teacher(TEACHER).seeds()) > _MAX_SEEDS:
        logger.info(f"The quality is not estimated from over {_MAX_SEEDS:,} seeds; {_EVALUATE}")
    elif estimate := sample.estimate(sample.predictions(fit)):
        left_out = {
            "background": training_set.background,
            "teacher": any(example.teacher == TEACHER for example in training_set.examples),
            "fine-tuned encoder": components[-1].is_trainable or components[-1].annotator.encoder,
        }
        lines = [estimate.in_words()]
        if lacking := " or ".join(name for name, was_used in left_out.items() if was_used):
            lines.append(f"It was measured with no {lacking}, so the pipeline may do better.")
        logger.info("\n  ".join(lines))
    else:
        logger.info(
            f"The quality on your text is unknown. An estimate needs {MIN_WITH_EVENT} randomly "
            "drawn, fully annotated sentences that have an event, and the seeds have "
            f"{sample.with_event or 'none'}. `semisrl annotate` and `teach` draw such sentences, "
            f"and {_EVALUATE}"
        )


def _new_words(labeler: Labeler, raw: list[DependencyTree]) -> dict[str, Counter[str]]:
    """Return, by frame, how often each new lemma heads a target in the sample of the raw text."""
    assert labeler.frame_model
    known = {predicate.lemma for predicate in labeler.frame_model.frames}
    found: dict[str, Counter[str]] = {}
    finder = replace(labeler, role_model=None)
    for trees in minibatch(raw, _TREES_AT_ONCE):
        for tree, frames in finder.annotate(dict.fromkeys(trees, ()), None).items():
            for frame in frames:
                if (lemma := predicate_at(tree, target_of(tree, frame)).lemma) not in known:
                    found.setdefault(frame.name, Counter())[lemma] += 1
    return dict(sorted(found.items()))
