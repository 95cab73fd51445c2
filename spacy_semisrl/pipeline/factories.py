"""What spaCy finds through our entry points.

spaCy imports this module whenever any program makes a pipeline, so each function imports what it
makes only when it is called. For the same reason the strategies are typed as Any here.
"""

from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import registry

from ..data.constituents import CONSTITUENTS_KEY, get_constituent, get_trees
from ..data.frames import SPANS_KEY, get_frames
from ..data.predicates import PREDICATES_KEY, get_predicates
from ..training import builtin  # noqa: F401  It registers the models.
from ..util.defaults import (
    BACKGROUND_SIZE,
    NEIGHBOURS,
    SIMILARITY,
    WORD_SPACE_DIMENSIONS,
    WORD_SPACE_WINDOW,
)
from ..util.extras import require_extra

for _name, _getter in ("frames", get_frames), ("predicates", get_predicates), ("trees", get_trees):
    if not Doc.has_extension(_name):
        Doc.set_extension(_name, getter=_getter)
# The names that benepar's own component takes are left to it.
if not Span.has_extension("constituent"):
    Span.set_extension("constituent", getter=get_constituent)

_NEEDS_PARSE = ["token.dep", "token.head", "token.lemma", "token.pos"]
_WRITES_FRAMES = {"spans_key": SPANS_KEY, "overwrite": False, "scheme": "auto", "inherited": True}
_LEARNS: dict[str, Any] = {
    "method": None,
    "frame_model": None,
    "threshold": None,
    "scorers": {},
    "new_words": True,
    "exclude": [],
}
_SCORER = {"@scorers": "semisrl.FrameScorer.v1"}
_ROLE_SCORES: dict[str, Any] = {"spans_frames_f": 1.0, "spans_frames_p": 0.0, "spans_frames_r": 0.0}


@Language.factory(
    "argument_extractor",
    assigns=["doc.spans"],
    requires=_NEEDS_PARSE,
    default_config={
        "spans_key": PREDICATES_KEY,
        "scheme": "auto",
        "inherited": True,
        "nouns": True,
    },
)
def make_argument_extractor(
    nlp: Language, name: str, spans_key: str, scheme: str, inherited: bool, nouns: bool
) -> Any:
    """Make a component that sets ``doc._.predicates``."""
    from .argument_extractor import ArgumentExtractor

    return ArgumentExtractor(
        nlp.vocab, name, spans_key=spans_key, scheme=scheme, inherited=inherited, nouns=nouns
    )


@Language.factory(
    "role_projector",
    assigns=["doc.spans"],
    requires=_NEEDS_PARSE,
    default_config={
        **_WRITES_FRAMES,
        "spans": None,
        "partial": True,
        "diathesis": True,
        "similarity": {"@misc": "semisrl.Similarity.v1"},
        "words": {"@misc": "semisrl.ModelVectors.v1"},
        "scorer": _SCORER,
    },
    default_score_weights=_ROLE_SCORES,
)
def make_role_projector(
    nlp: Language,
    name: str,
    spans_key: str,
    overwrite: bool,
    scheme: str,
    inherited: bool,
    spans: str | None,
    partial: bool,
    diathesis: bool,
    similarity: Any,
    words: Any,
    scorer: Any,
) -> Any:
    """Make a component that labels from the nearest seed. docs/python.md has the settings."""
    from ..projection.settings import ProjectionSettings
    from ..training.trainers import ProjectorTrainer
    from .role_projector import RoleProjector

    settings = ProjectionSettings(
        spans=spans, similarity=similarity, words=words, diathesis=diathesis, inherited=inherited
    )
    trainer = ProjectorTrainer(settings=settings, partial=partial)
    return RoleProjector(
        nlp.vocab,
        name,
        trainer,
        spans_key=spans_key,
        overwrite=overwrite,
        scheme=scheme,
        scorer=scorer,
    )


@Language.factory(
    "frame_identifier",
    assigns=["doc.spans"],
    requires=_NEEDS_PARSE,
    default_config={**_WRITES_FRAMES, **_LEARNS, "scorer": _SCORER},
    default_score_weights={"frames_f": 0.0, "targets_f": 0.0},
)
def make_frame_identifier(
    nlp: Language,
    name: str,
    spans_key: str,
    overwrite: bool,
    scheme: str,
    inherited: bool,
    method: str | None,
    frame_model: Any,
    threshold: float | None,
    scorer: Any,
    scorers: dict[str, Any],
    new_words: bool,
    exclude: list[str],
    C: float | None = None,
) -> Any:
    """Make a component that finds and names frames. docs/python.md has the settings.

    Only the configs of release 0.1 have `C`.
    """
    from ..models.stored.migration import RetiredSettings
    from ..training.choice import LabelerSettings, Models
    from ..training.trainers import LabelerTrainer
    from .frame_writer import FrameWriter

    settings = LabelerSettings(
        find_roles=False,
        method=method,
        given=Models(frame_model),
        inherited=inherited,
        scorers=scorers,
        new_words=new_words,
        exclude=exclude,
    )
    return FrameWriter(
        nlp.vocab,
        name,
        LabelerTrainer(settings, RetiredSettings(C=C)),
        spans_key=spans_key,
        overwrite=overwrite,
        scheme=scheme,
        threshold=threshold,
        scorer=scorer,
    )


@Language.factory(
    "role_labeler",
    assigns=["doc.spans"],
    requires=_NEEDS_PARSE,
    default_config={
        **_WRITES_FRAMES,
        **_LEARNS,
        "spans": None,
        "find_frames": True,
        "role_model": None,
        "model": None,
        "reader": None,
        "syntax": "dependencies",
        "scorer": _SCORER,
    },
    default_score_weights=_ROLE_SCORES,
)
def make_role_labeler(
    nlp: Language,
    name: str,
    spans_key: str,
    overwrite: bool,
    scheme: str,
    inherited: bool,
    spans: str | None,
    find_frames: bool,
    method: str | None,
    frame_model: Any,
    role_model: Any,
    threshold: float | None,
    model: Any,
    syntax: str,
    scorer: Any,
    scorers: dict[str, Any],
    reader: Any,
    new_words: bool,
    exclude: list[str],
    classifier: Any = None,
    cross_validate: bool | None = None,
    vectors: Any = None,
) -> Any:
    """Make a component that finds roles. docs/python.md has the settings.

    Only the configs of release 0.1 have `classifier`, `cross_validate` and `vectors`.
    """
    from ..models.stored.migration import RetiredSettings
    from ..training.choice import LabelerSettings, Models
    from ..training.trainers import LabelerTrainer
    from .role_labeler import RoleLabeler

    retired = RetiredSettings(classifier=classifier, cross_validate=cross_validate, vectors=vectors)
    needs_corpus = syntax == "constituents" or (model is not None and vectors is None)
    settings = LabelerSettings(
        find_frames=find_frames,
        method=retired.method(method, needs_corpus),
        given=Models(frame_model, role_model),
        inherited=inherited,
        spans=spans,
        syntax=syntax,
        model=model,
        scorers=scorers,
        reader=reader,
        new_words=new_words,
        exclude=exclude,
    )
    return RoleLabeler(
        nlp.vocab,
        name,
        LabelerTrainer(settings, retired),
        spans_key=spans_key,
        overwrite=overwrite,
        scheme=scheme,
        threshold=threshold,
        scorer=scorer,
    )


@Language.factory(
    "constituent_parser",
    assigns=["doc.spans"],
    requires=["token.is_sent_start"],
    default_config={"model": None, "spans_key": CONSTITUENTS_KEY},
)
def make_constituent_parser(nlp: Language, name: str, model: str | None, spans_key: str) -> Any:
    """Make a component that sets ``doc._.trees``."""
    from .constituent_parser import ConstituentParser
    from .requirements import require_library

    require_library(nlp, *ConstituentParser.semisrl_extras)
    return ConstituentParser(nlp.vocab, name, model=model, spans_key=spans_key)


@registry.readers("semisrl.Corpus.v1")
def make_corpus(
    path: str | None,
    text: str | list[str] | None = None,
    k: int = NEIGHBOURS,
    spans: str | None = None,
    scheme: str = "auto",
    similarity: Any = None,
    words: Any = None,
    diathesis: bool = True,
    background: str | list[str] | None = None,
    definitions: str | None = None,
    background_size: int = BACKGROUND_SIZE,
    teacher: str | None = None,
    word_space: bool = False,
) -> Any:
    """Make a reader of annotations in any format. Its settings are those of `train`."""
    from ..corpus.raw_text import RawText
    from ..projection.settings import ProjectionSettings
    from ..training.background.source import background_of
    from ..training.sources import TrainingSources
    from .reader import CorpusReader

    if path is None:
        return CorpusReader(None)
    sources = TrainingSources(
        seeds=path,
        scheme=scheme,
        text=RawText(text) if text else None,
        projection=ProjectionSettings(k, spans, similarity, words or "model", diathesis),
        teacher=teacher,
        counts_word_space=word_space,
        background=background_of(background, definitions, background_size),
        definitions=definitions,
    )
    return CorpusReader(sources)


@registry.misc("semisrl.Similarity.v1")
def make_similarity(
    A: float = SIMILARITY[0], B: float = SIMILARITY[1], a: float = SIMILARITY[2]
) -> Any:
    """Return the weights of an alignment of two arguments, which gains A * syn + sem - B."""
    from ..projection.similarity import Similarity

    return Similarity(A, B, a)


@registry.misc("semisrl.ModelVectors.v1")
def make_model_vectors() -> Any:
    """Return a function that looks words up in the pipeline's own vectors."""
    from ..corpus.vectors import model_vectors

    return model_vectors


@registry.misc("semisrl.WordSpace.v1")
def make_word_space(
    window: int = WORD_SPACE_WINDOW,
    dimensions: int = WORD_SPACE_DIMENSIONS,
    weighting: str = "ratio",
) -> Any:
    """Return an empty word space, which a component counts from raw text."""
    from ..projection.word_space import WordSpace

    return WordSpace(window=window, dimensions=dimensions, weighting=weighting)


@registry.misc("semisrl.FastClassifier.v1")
def make_fast_classifier(
    C: float = 0.1, projection_weight: float = 0.05, finder_weight: float = 0.3, bias: float = 0.05
) -> Any:
    """Return the settings of this block of a stored config, for its migration."""
    return {
        "C": C,
        "projection_weight": projection_weight,
        "finder_weight": finder_weight,
        "bias": bias,
    }


@registry.misc("semisrl.PaperClassifier.v1")
def make_paper_classifier(C: float = 0.1, projection_weight: float = 1.0) -> Any:
    """Return the settings of this block of a stored config, for its migration."""
    return {"C": C, "projection_weight": projection_weight}


@registry.architectures("semisrl.Encoder.v1")
def make_encoder(
    name: str | None = None, window: int = 256, width: int = 128, head_rate: float = 6.0
) -> Any:
    """Return a Thinc model that fine-tunes the Hugging Face encoder `name`."""
    require_extra("transformers", "torch", "transformers")
    from ..models.corpus.encoder.model import DEFAULT_ENCODER, build

    return build(name or DEFAULT_ENCODER, window, width, head_rate)


@registry.misc("semisrl.Reader.v1")
def make_reader(
    name: str | None = None, window: int = 384, steps: int | None = None, learn_rate: float = 1.5e-4
) -> Any:
    """Return the untrained reader that starts from the question-answering model `name`."""
    require_extra("onnx", "onnxruntime", "tokenizers")
    from ..models.neural.reader import DEFAULT_READER, Reader

    return Reader(name or DEFAULT_READER, window, steps, learn_rate)


@registry.misc("semisrl.FrozenEncoder.v1")
def make_frozen_encoder(name: str, depth: float = 0.67, window: int = 256) -> Any:
    """Return an empty encoder for this block of a stored config, which its state fills."""
    require_extra("transformers", "torch", "transformers")
    from ..models.stored.frozen import FrozenEncoder

    return FrozenEncoder()


@registry.batchers("semisrl.Batcher.v1")
def make_batcher(words: int = 500, sampled: float = 2.0, max_share: float = 1.0) -> Any:
    """Return a batcher whose epochs have all running text and a sample of the exemplars."""
    from ..training.encoder import Batcher

    return Batcher(words, sampled, max_share)


@registry.callbacks("semisrl.Calibrate.v1")
def make_calibrator(path: str | None) -> Any:
    """Return a callback that calibrates a pipeline on `path`."""
    from ..training.calibration import calibrated

    return lambda nlp: calibrated(nlp, path)


@registry.scorers("semisrl.FrameScorer.v1")
def make_frame_scorer(match: str | None = None) -> Any:
    """Return a function that scores Examples as `evaluate` does."""
    from .scorer import score_examples

    return partial(score_examples, match=match)
