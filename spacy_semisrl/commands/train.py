"""`semisrl train`."""

import re
import shutil
import textwrap
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import load_meta, load_model_from_config

from ..defaults import BACKGROUND_SIZE, DEFAULT_BASE, NEIGHBOURS
from ..errors import SemisrlError
from ..files import Pathish, replacing
from ..formats.options import ReadOptions
from ..formats.table import Source
from ..notes import counted, logger
from ..pipeline.background import background_of
from ..pipeline.base_model import Parser, load
from ..pipeline.corpus import Corpus
from ..pipeline.frame_identifier import FrameIdentifier
from ..pipeline.presets import for_base, preset_config
from ..pipeline.projecting import Projecting
from ..pipeline.role_labeler import RoleLabeler
from ..syntax.scheme import AUTO, check_scheme_name


def train(
    seeds: Source,
    output: Pathish | None = None,
    *,
    text: Source = (),
    background: Source = (),
    definitions: Pathish | None = None,
    background_size: int = BACKGROUND_SIZE,
    preset: str = "fast",
    spans: str | None = None,
    k: int = NEIGHBOURS,
    words: str = "model",
    base: Pathish = DEFAULT_BASE,
    scheme: Pathish = AUTO,
    name: str = "roles",
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
) -> Language:
    """Train a pipeline on the seeds, their neighbours in `text`, and a `background` corpus."""
    config = preset_config(preset)
    diathesis = config["corpora"]["train"]["diathesis"]
    projecting = Projecting(k, spans, words=words, diathesis=diathesis)
    if words != "model" and not text:
        raise SemisrlError(f"--words {words} is counted from raw text: give it with --text")
    check_scheme_name(scheme := str(scheme))
    if not re.fullmatch(r"[a-z]\w*", name, re.ASCII | re.IGNORECASE):
        raise SemisrlError(f"--name is {name!r}, but must be a Python name such as deal_roles")
    if output is not None:
        _check_replaceable(Path(output))
    if isinstance(base, Language):
        raise SemisrlError("base must be the name or the path of a pipeline, as a config names it")

    options = ReadOptions(encoding=encoding, lines=lines, text_key=text_key)
    general = background_of(background, definitions, background_size, options)
    parser = Parser(load(base))
    corpus = Corpus(
        seeds, text=text, projecting=projecting, scheme=scheme, background=general, options=options
    )
    references = corpus.references(parser)

    config["vars"] |= {"spans": spans, "scheme": scheme, "k": k, "words": words}
    config = for_base(config, parser.nlp, str(base))
    nlp = load_model_from_config(config, auto_fill=True)
    nlp.meta["requirements"] = list(parser.nlp.meta.get("requirements", ()))
    with nlp.select_pipes(disable=config["training"]["frozen_components"]):
        nlp.initialize(lambda: (Example(doc, doc) for doc in references))
    _describe(nlp, parser.nlp, name, inferred=spans is None)
    if output is not None:
        with replacing(Path(output)) as scratch:
            nlp.to_disk(scratch)
            _keep_other_files(Path(output), scratch)
    return nlp


def _check_replaceable(output: Path) -> None:
    is_pipeline = (output / "meta.json").is_file() and (output / "config.cfg").is_file()
    if output.exists() and not (output.is_dir() and (is_pipeline or not any(output.iterdir()))):
        raise SemisrlError(f"{output}: exists and is no spaCy pipeline, so it is not replaced")


def _keep_other_files(old: Path, new: Path) -> None:
    """Such as a licence or the seeds, which their owner put beside the pipeline's own files."""
    if (old / "meta.json").is_file():
        components = load_meta(old / "meta.json").get("components", ())
        for path in old.iterdir():
            if path.name not in components and not (new / path.name).exists():
                (shutil.copytree if path.is_dir() else shutil.copy2)(path, new / path.name)


def _describe(nlp: Language, base: Language, name: str, *, inferred: bool) -> None:
    component, identifier = nlp.get_pipe("role_labeler"), nlp.get_pipe("frame_identifier")
    assert isinstance(identifier, FrameIdentifier) and identifier.identifier
    assert isinstance(component, RoleLabeler) and component.labeler
    spans = component.labeler.style.spans
    if inferred:
        nlp.config["vars"]["spans"] = spans
        logger.info(f"The seeds' roles are best matched by --spans {spans}")
    predicates = sorted(set(map(str, identifier.identifier.frames)))
    inventory = component.labeler.inventory
    roles = {role for frame in identifier.labels for role in inventory.get(frame, ())}
    logger.info(
        f"Learned {counted(len(identifier.labels), 'frame')} "
        f"with {counted(len(roles), 'role name')}, for the predicates: "
        + textwrap.shorten(", ".join(predicates), 300, placeholder=" …")
    )
    nlp.meta |= {
        "name": name,
        "version": "0.1.0",
        "description": f"Semantic roles on {base.meta['lang']}_{base.meta['name']}",
        "sources": base.meta.get("sources", []),
    }
