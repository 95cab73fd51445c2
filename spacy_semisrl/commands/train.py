"""`semisrl train`."""

import re
import textwrap
from hashlib import sha256
from itertools import chain
from pathlib import Path

from spacy.language import Language
from spacy.util import load_meta
from thinc.api import fix_random_seed

from ..corpus.annotations import ParsedRecords, training_set_of
from ..corpus.base_pipeline import BasePipeline, collection_paused, load, use_gpu
from ..corpus.raw_text import MiningSettings
from ..corpus.workers import Parallel
from ..defaults import BACKGROUND_SIZE, DEFAULT_BASE, NEIGHBOURS
from ..diagnostics import Diagnostics, counted, logger
from ..errors import SemisrlError
from ..files import Pathish, keep_other_files, replacing
from ..formats.docbin import annotation_of
from ..formats.options import ReadOptions
from ..formats.registry import Source, stream
from ..frames import NO_FRAME
from ..pipeline.frame_writer import FrameWriter
from ..pipeline.reader import Corpus
from ..pipeline.requirements import require_library
from ..pipeline.role_labeler import RoleLabeler
from ..projection.settings import ProjectionSettings
from ..syntax.examples import TrainingSet
from ..syntax.scheme import AUTO, check_scheme_name
from ..training.background.source import background_of, units_of
from ..training.calibration import calibrated
from ..training.encoder import Checkpoint, train_encoder
from ..training.presets import on_base, preset_config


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
    cap: int | None = None,
    parse_all: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
) -> Language:
    """Train a pipeline on the seeds, their neighbours in `text`, and a `background` corpus."""
    config = preset_config(preset)
    diathesis = config["corpora"]["train"]["diathesis"]
    projection = ProjectionSettings(k, spans, words=words, diathesis=diathesis)
    if words != "model" and not text:
        raise SemisrlError(f"--words {words} is counted from raw text: give it with --text")
    check_scheme_name(scheme := str(scheme))
    if not re.fullmatch(r"[a-z]\w*", name, re.ASCII | re.IGNORECASE):
        raise SemisrlError(f"--name is {name!r}, but must be a Python name such as deal_roles")
    if output is not None:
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

    options = ReadOptions(
        encoding=encoding, lines=lines, text_key=text_key, layer=layer, complete=complete
    )
    stream(dev, options)  # This checks the paths, before any long work.
    general = background_of(background, definitions, background_size, options)
    corpus = Corpus(
        seeds,
        text=text,
        projection=projection,
        scheme=scheme,
        background=general,
        options=options,
        teacher=teacher,
        mining=MiningSettings(Parallel(workers, scheduler), cap, parse_all),
    )
    units = units_of(definitions, seeds)
    use_gpu(gpu_id)
    nlp = load(base)
    if constituents is not None:
        config["components"]["role_labeler"]["syntax"] = "constituents"
        _add_constituent_parser(nlp, constituents)
    nlp = on_base(config, nlp, str(base))
    parser = BasePipeline(nlp)
    with collection_paused():
        given, projected, others = corpus.read(parser)
        found = training_set_of(given + projected, parser, scheme)
    found.background, found.units = others, units
    parser.add_constituents(tree.doc for tree in found.trees())
    checkpoint = _fit(nlp, found, given + projected, output)
    if dev:
        calibrated(nlp, dev, options, apart_from=found)
    _describe(nlp, name, inferred=spans is None)
    if output is not None:
        with replacing(Path(output)) as scratch:
            nlp.to_disk(scratch)
            if (meta := Path(output, "meta.json")).is_file():
                keep_other_files(Path(output), scratch, load_meta(meta).get("components", ()))
    if checkpoint:
        checkpoint.remove()
    return nlp


def _add_constituent_parser(nlp: Language, model: Pathish) -> None:
    if "constituent_parser" in nlp.component_names:
        nlp.remove_pipe("constituent_parser")
    nlp.add_pipe("constituent_parser").initialize(model=model)  # type: ignore[attr-defined]


def _fit(
    nlp: Language, seeds: TrainingSet, parsed: ParsedRecords, output: Pathish | None
) -> Checkpoint | None:
    labeler, checkpoint, diagnostics = nlp.get_pipe("role_labeler"), None, Diagnostics()
    assert isinstance(labeler, RoleLabeler)
    fix_random_seed(nlp.config["training"]["seed"])
    if labeler.is_trainable:
        path = None if output is None else Path(f"{Path(output).resolve()}.checkpoint")
        checkpoint = Checkpoint(path, _fingerprint(nlp, parsed, seeds))
    if checkpoint and checkpoint.state:
        labeler.from_bytes(checkpoint.state["component"])
    else:
        try:
            for _, component in nlp.pipeline:
                if isinstance(component, FrameWriter):
                    component.fit(seeds, diagnostics)
        finally:
            diagnostics.report()
    if checkpoint:
        train_encoder(nlp.config, labeler, seeds, checkpoint)
    return checkpoint


def _fingerprint(nlp: Language, parsed: ParsedRecords, seeds: TrainingSet) -> str:
    digest = sha256(f"{nlp.config.to_str()} {seeds.units}".encode())
    if "constituent_parser" in nlp.pipe_names:
        weights = nlp.get_pipe("constituent_parser").parser.network.f_label[0].weight  # type: ignore[attr-defined]
        digest.update(weights.detach().cpu().numpy().tobytes())
    background = ((seed.tree.doc.text, annotation_of(seed.frame)) for seed in seeds.background)
    for item in chain((record for record, _ in parsed), background):
        digest.update(repr(item).encode(errors="backslashreplace"))
    return digest.hexdigest()


def _check_replaceable(output: Path) -> None:
    is_pipeline = (output / "meta.json").is_file() and (output / "config.cfg").is_file()
    if output.exists() and not (output.is_dir() and (is_pipeline or not any(output.iterdir()))):
        raise SemisrlError(f"{output}: exists and is no spaCy pipeline, so it is not replaced")


def _describe(nlp: Language, name: str, *, inferred: bool) -> None:
    component = nlp.get_pipe("role_labeler")
    assert isinstance(component, RoleLabeler) and component.labeler
    identifier = component.identifier or nlp.get_pipe("frame_identifier").identifier  # type: ignore[attr-defined]
    frames = {frame for own in identifier.frames.values() for frame in own} - {NO_FRAME}
    spans = component.labeler.spans
    if inferred:
        nlp.config["vars"]["spans"] = spans
        logger.info(f"The seeds' roles are best matched by --spans {spans}")
    predicates = sorted(set(map(str, identifier.frames)))
    inventory = component.labeler.inventory
    roles = {role for frame in (*frames, "") for role in inventory.get(frame, ())}
    logger.info(
        f"Learned {counted(len(frames), 'frame')} "
        f"with {counted(len(roles), 'role name')}, for the predicates: "
        + textwrap.shorten(", ".join(predicates), 300, placeholder=" …")
    )
    base = nlp.meta
    nlp.meta = {
        "name": name,
        "version": "0.1.0",
        "description": f"Semantic roles on {base['lang']}_{base['name']}",
        "sources": base.get("sources", []),
        "requirements": list(base.get("requirements", ())),
    }
    require_library(nlp)
