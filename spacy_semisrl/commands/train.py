"""`semisrl train`."""

import re
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language
from spacy.util import load_meta

from ..corpus.base_pipeline import BasePipeline, collection_paused, load, use_gpu
from ..corpus.raw_text import MiningSettings, RawText
from ..corpus.workers import Parallel
from ..files import Pathish, check_output_folder, is_pipeline, keep_other_files, replacing
from ..formats.options import ReadOptions
from ..formats.registry import Source, stream
from ..labeling.prediction import frame_writers
from ..pipeline.requirements import require_library
from ..syntax.scheme import AUTO, check_scheme_name
from ..training.background.source import background_of
from ..training.calibration import calibrated
from ..training.fit import fit
from ..training.presets import on_base, preset_config, preset_projection
from ..training.sources import TrainingSources
from ..training.summary import log_expected_quality, log_what_was_learned
from ..util.defaults import BACKGROUND_SIZE, DEFAULT_BASE, FOLDS, NEIGHBOURS
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError


def train(
    seeds: Source,
    output: Pathish | None = None,
    *,
    text: Source = (),
    background: Source = (),
    definitions: Pathish | None = None,
    background_size: int = BACKGROUND_SIZE,
    dev: Source = (),
    preset: str = "fast",
    method: str | None = None,
    new_words: bool = True,
    exclude: Sequence[str] = (),
    folds: int = FOLDS,
    encoder: Pathish | None = None,
    steps: int | None = None,
    teacher: Pathish | Language | None = None,
    constituents: Pathish | None = None,
    gpu_id: int = -1,
    spans: str | None = None,
    k: int = NEIGHBOURS,
    words: str = "model",
    base: Pathish = DEFAULT_BASE,
    scheme: Pathish = AUTO,
    name: str = "roles",
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
    layer: str | None = None,
    complete: bool = False,
    skip_invalid: bool = False,
    cap: int | None = None,
    parse_all: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
) -> Language:
    """Train a spaCy pipeline that finds frames and roles.

    Args:
        seeds: The annotations: paths, Records, Docs or JSON objects.
        output: A folder to save the pipeline to.
        text: Raw text to learn from too.
        background: A general corpus with roles to learn from too, such as FrameNet.
        definitions: A FrameNet release or PropBank's frame files: the frames and their words.
        background_size: The most annotations to take from the background.
        dev: Other annotations, to calibrate the scores on.
        preset: "fast", "paper" or "accurate".
        method: "auto", "seeds", "corpus" or "svm", in place of the preset's.
        new_words: Whether to find frames on words that no seed has.
        exclude: Words on which no frame is ever found.
        folds: The folds of the cross-validation that is logged at the end, or 0 for none.
        encoder: For "accurate", the name or the folder of a Hugging Face encoder.
        steps: For "accurate", the number of batches to fine-tune the encoder on, which the
            method "corpus" does. It makes that the default.
        teacher: A pipeline that labels the raw text, in place of projection.
        constituents: A benepar model whose constituents are the candidates for roles.
        gpu_id: The GPU to use, or -1 for the CPU.
        spans: The extent of a role: "phrase", "mention" or "head". By default it is learned.
        k: The number of sentences to project from each seed.
        words: What makes words similar in projection: "model" for the base's vectors, or a word
            space of the raw text, weighted by "ratio" or "pmi".
        base: The pipeline that parses.
        scheme: The name or the file of a dependency scheme.
        name: The pipeline's name, for `spacy package`.
        encoding: The encoding of text files.
        lines: Whether each line of a text file is a record.
        text_key: The key of the text in JSON Lines.
        layer: The layer of frames in WebAnno TSV.
        complete: Whether all targets are marked in the annotations.
        skip_invalid: Whether to leave out and list flawed records, rather than stop at the first.
        cap: The most sentences of the raw text to parse for one lemma.
        parse_all: Whether to parse even the sentences that have no wanted word.
        workers: The number of processes.
        scheduler: The address of a Dask cluster to work on.

    Returns:
        The base pipeline with the trained components added.
    """
    config = preset_config(preset)
    projection = preset_projection(preset, k=k, spans=spans, words=words)
    if words != "model" and not text:
        raise SemisrlError(f"--words {words} is counted from raw text: give it with --text")
    check_scheme_name(scheme := str(scheme))
    if not re.fullmatch(r"[a-z]\w*", name, re.ASCII | re.IGNORECASE):
        raise SemisrlError(f"--name is {name!r}, but must be a Python name such as deal_roles")
    if output is not None:
        check_output_folder(output, base, teacher, constituents, encoder)
        _check_replaceable(Path(output))
    if isinstance(base, Language):
        raise SemisrlError("base must be the name or the path of a pipeline, as a config names it")

    if (encoder is not None or steps is not None) and "encoder" not in config["vars"]:
        raise SemisrlError("--encoder and --steps are for --preset accurate")
    if steps is not None and steps < 1:
        raise SemisrlError(f"--steps is {steps}, but must be at least 1")
    config["vars"] |= {"spans": spans, "scheme": scheme, "k": k, "words": words}
    if encoder is not None:
        config["vars"]["encoder"] = str(encoder)
    if steps is not None:
        config["training"] |= {"max_steps": steps, "max_epochs": 0}
        method = method or "corpus"
    if steps is not None and method not in ("auto", "corpus"):
        raise SemisrlError(f"--steps fine-tunes the encoder, which --method {method} does not")
    if folds < 0 or folds == 1:
        raise SemisrlError(f"--folds is {folds}, but must be at least 2, or 0 for none")
    exclude = [exclude] if isinstance(exclude, str) else list(exclude)
    for block in config["components"].values():
        if "factory" in block:
            block["method"] = method or block["method"]
            if block.get("find_frames", True):
                block |= {"new_words": new_words, "exclude": exclude}

    options = ReadOptions(
        encoding=encoding,
        lines=lines,
        text_key=text_key,
        layer=layer,
        complete=complete,
        skip_invalid=skip_invalid,
    )
    stream(dev, options)  # This checks the paths, before any long work.
    mining = MiningSettings(Parallel(workers, scheduler), cap, parse_all)
    sources = TrainingSources(
        seeds=seeds,
        scheme=scheme,
        options=options,
        text=RawText(text, options, mining) if text else None,
        projection=projection,
        teacher=teacher,
        counts_word_space=config["components"]["role_labeler"]["method"] in ("auto", "seeds"),
        background=background_of(background, definitions, background_size, options),
        definitions=definitions,
    )
    use_gpu(gpu_id, mining.parallel)
    nlp = load(base)
    if constituents is not None:
        config["components"]["role_labeler"]["syntax"] = "constituents"
        _add_constituent_parser(nlp, constituents)
    nlp, diagnostics = on_base(config, nlp, str(base)), Diagnostics()
    checkpoint = None if output is None else Path(f"{Path(output).resolve()}.checkpoint")
    try:
        with collection_paused():
            # Finding entities is a third of parsing, and the method "corpus" reads none.
            parser = BasePipeline(nlp, entities=method != "corpus" or bool(text))
            training_set = sources.read(parser, diagnostics)
        fit(nlp, training_set, diagnostics, checkpoint_path=checkpoint)
    finally:
        diagnostics.report()
    calibrated(nlp, dev, options)
    _set_meta(nlp, name)
    log_what_was_learned(nlp, training_set, inferred_spans=spans is None)
    if output is not None:
        with replacing(Path(output)) as scratch:
            nlp.to_disk(scratch)
            if (meta := Path(output, "meta.json")).is_file():
                keep_other_files(Path(output), scratch, load_meta(meta).get("components", ()))
    if checkpoint and frame_writers(nlp)[-1].is_trainable:
        checkpoint.unlink(missing_ok=True)
    if folds:
        log_expected_quality(nlp, training_set, folds)
    return nlp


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
