"""`semisrl train`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from spacy.language import Language
from spacy.util import load_meta
from thinc.api import Config

from ..corpus.base_pipeline import BasePipeline, collection_paused, load, use_gpu
from ..corpus.vocabulary import forgetting_words, save_without_text
from ..corpus.workers import Parallel
from ..data.definitions import attribute_values
from ..files import Pathish, check_output_folder, is_pipeline, keep_other_files, replacing
from ..formats.registry import Source, stream
from ..labeling.prediction import frame_writers
from ..pipeline.requirements import require_library
from ..syntax.scheme import check_scheme_name
from ..training.calibration import calibrated
from ..training.fit import fit, has_encoder
from ..training.names import with_defined_names
from ..training.presets import on_base, preset_config, preset_projection
from ..training.sources import TrainingSources
from ..training.summary import log_expected_quality, log_what_was_learned
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError
from ..util.options import those_of, with_options
from .inputs import background, raw_text, read_options
from .option_groups import Projection
from .options import TrainOptions


@with_options
def train(
    seeds: Source, output: Pathish | None = None, **options: Unpack[TrainOptions]
) -> Language:
    """Train a spaCy pipeline that finds frames and roles.

    Args:
        seeds: The annotations: paths, Records, Docs or JSON objects.
        output: A folder to save the pipeline to.

    Returns:
        The base pipeline with the trained components added.
    """
    text, base, name, folds = options["text"], options["base"], options["name"], options["folds"]
    teacher, constituents = options["teacher"], options["constituents"]
    config = _config_of(options)
    method = config["components"]["role_labeler"]["method"]
    projection = preset_projection(options["preset"], **those_of(Projection, options))
    if projection.words != "model" and not text:
        raise SemisrlError(
            f"--words {projection.words} is counted from raw text: give it with --text"
        )
    if folds < 0 or folds == 1:
        raise SemisrlError(f"--folds is {folds}, but must be at least 2, or 0 for none")
    if not re.fullmatch(r"[a-z]\w*", name, re.ASCII | re.IGNORECASE):
        raise SemisrlError(f"--name is {name!r}, but must be a Python name such as deal_roles")
    if output is not None:
        check_output_folder(output, base, teacher, constituents, options["encoder"])
        _check_replaceable(Path(output))
    if isinstance(base, Language):
        raise SemisrlError("base must be the name or the path of a pipeline, as a config names it")

    reading = read_options(options)
    sources = TrainingSources(
        seeds=seeds,
        scheme=str(options["scheme"]),
        options=reading,
        text=raw_text(text, options) if text else None,
        projection=projection,
        teacher=teacher,
        counts_word_space=method in ("auto", "seeds"),
        background=background(options),
        definitions=options["definitions"],
    )
    # These are read now, so that a mistake in them stops no long work.
    reading = replace(reading, attributes=attribute_values(sources.defined_frames))
    dev = list(with_defined_names(stream(options["dev"], reading), sources.defined_frames))
    use_gpu(options["gpu_id"], Parallel(options["workers"], options["scheduler"]))
    nlp = load(base)
    if constituents is not None:
        _add_constituent_parser(nlp, constituents)
    nlp, diagnostics = on_base(config, nlp, str(base)), Diagnostics()
    checkpoint = None if output is None else Path(f"{Path(output).resolve()}.checkpoint")
    with forgetting_words(nlp):
        try:
            with collection_paused():
                # Finding entities is a third of parsing, and the method "corpus" reads none.
                parser = BasePipeline(nlp, entities=method != "corpus" or bool(text))
                training_set = sources.read(parser, diagnostics)
            fit(nlp, training_set, diagnostics, checkpoint_path=checkpoint)
        finally:
            diagnostics.report()
        calibrated(nlp, dev)
        _set_meta(nlp, name)
        log_what_was_learned(nlp, training_set, inferred_spans=projection.spans is None)
        if output is not None:
            _save(nlp, Path(output))
        if checkpoint and has_encoder(frame_writers(nlp)[-1]):
            checkpoint.unlink(missing_ok=True)
        if folds:
            log_expected_quality(nlp, training_set, folds)
    return nlp


def _config_of(options: TrainOptions) -> Config:
    """Return the preset's config, with the settings that the options replace."""
    config = preset_config(options["preset"])
    method, encoder, steps = options["method"], options["encoder"], options["steps"]
    check_scheme_name(scheme := str(options["scheme"]))
    config["vars"] |= those_of(Projection, options) | {"scheme": scheme}
    if (encoder is not None or steps is not None) and "encoder" not in config["vars"]:
        raise SemisrlError("--encoder and --steps are for --preset accurate")
    if encoder is not None:
        config["vars"]["encoder"] = str(encoder)
    if steps is not None:
        if steps < 1:
            raise SemisrlError(f"--steps is {steps}, but must be at least 1")
        config["training"] |= {"max_steps": steps, "max_epochs": 0}
        config["components"]["role_labeler"]["reader"]["steps"] = steps
    if options["constituents"] is not None:
        config["components"]["role_labeler"]["syntax"] = "constituents"
    words = options["exclude"]
    exclude = [words] if isinstance(words, str) else list(words)
    for block in config["components"].values():
        if "factory" in block:
            block["method"] = method or block["method"]
            if block.get("find_frames", True):
                block |= {"new_words": options["new_words"], "exclude": exclude}
    return config


def _save(nlp: Language, output: Path) -> None:
    """Replace the pipeline in a folder, and keep the user's other files there."""
    with replacing(output) as scratch:
        save_without_text(nlp, scratch)
        if (meta := output / "meta.json").is_file():
            keep_other_files(output, scratch, load_meta(meta).get("components", ()))


def _add_constituent_parser(nlp: Language, model: Pathish) -> None:
    if "constituent_parser" in nlp.component_names:
        nlp.remove_pipe("constituent_parser")
    nlp.add_pipe("constituent_parser").initialize(model=model)  # type: ignore[attr-defined]


def _check_replaceable(output: Path) -> None:
    if output.exists() and not (
        output.is_dir() and (is_pipeline(output) or not any(output.iterdir()))
    ):
        raise SemisrlError(f"{output}: exists and is no spaCy pipeline, so it is not replaced")


def _set_meta(nlp: Language, name: str) -> None:
    """Give the pipeline a meta of its own, in place of the base's."""
    base = nlp.meta
    nlp.meta = {
        "name": name,
        "version": "0.1.0",
        "description": f"Semantic roles on {base['lang']}_{base['name']}",
        "sources": base.get("sources", []),
        "requirements": list(base.get("requirements", ())),
    }
    require_library(nlp)
