"""`semisrl train`."""

import re
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import load_model_from_config

from ..defaults import DEFAULT_BASE, NEIGHBOURS
from ..errors import SemisrlError
from ..files import replacing
from ..formats.options import ReadOptions
from ..formats.table import Pathish, Source
from ..notes import logger
from ..pipeline.base_model import Parser, load
from ..pipeline.corpus import Corpus
from ..pipeline.presets import for_base, preset_config
from ..pipeline.role_labeler import RoleLabeler
from ..syntax.phrases import check_spans
from ..syntax.scheme import AUTO, check_scheme_name


def train(
    seeds: Source,
    output: Pathish | None = None,
    *,
    text: Source = (),
    preset: str = "fast",
    spans: str | None = None,
    k: int = NEIGHBOURS,
    base: Pathish = DEFAULT_BASE,
    scheme: str = AUTO,
    name: str = "roles",
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
) -> Language:
    """Train a pipeline on the seeds and their neighbours in `text`, and save it to `output`."""
    config = preset_config(preset)
    check_spans(spans)
    check_scheme_name(scheme)
    if not re.fullmatch(r"[a-z]\w*", name, re.ASCII | re.IGNORECASE):
        raise SemisrlError(f"--name is {name!r}, but must be a Python name such as deal_roles")
    if output is not None:
        _check_replaceable(Path(output))
    if isinstance(base, Language):
        raise SemisrlError("base must be the name or the path of a pipeline, as a config names it")

    parser = Parser(load(base))
    options = ReadOptions(encoding=encoding, lines=lines, text_key=text_key)
    corpus = Corpus(seeds, text=text, k=k, spans=spans, scheme=scheme, options=options)
    references = corpus.references(parser)

    config["vars"] |= {"spans": spans, "scheme": scheme, "k": k}
    config = for_base(config, parser.nlp, str(base))
    nlp = load_model_from_config(config, auto_fill=True)
    nlp.meta["requirements"] = list(parser.nlp.meta.get("requirements", ()))
    with nlp.select_pipes(disable=config["training"]["frozen_components"]):
        nlp.initialize(lambda: (Example(doc, doc) for doc in references))
    _describe(nlp, parser.nlp, name, inferred=spans is None)
    if output is not None:
        with replacing(Path(output)) as scratch:
            nlp.to_disk(scratch)
    return nlp


def _check_replaceable(output: Path) -> None:
    is_pipeline = (output / "meta.json").is_file() and (output / "config.cfg").is_file()
    if output.exists() and not (output.is_dir() and (is_pipeline or not any(output.iterdir()))):
        raise SemisrlError(f"{output}: exists and is no spaCy pipeline, so it is not replaced")


def _describe(nlp: Language, base: Language, name: str, *, inferred: bool) -> None:
    component = nlp.get_pipe("role_labeler")
    assert isinstance(component, RoleLabeler) and component.labeler
    spans = component.labeler.style.spans
    if inferred:
        nlp.config["vars"]["spans"] = spans
        logger.info(f"The seeds' roles are best matched by --spans {spans}")
    logger.info(
        f"Learned {len(component.labeler.inventory):,} frames "
        f"with {len(component.labels):,} role names"
    )
    nlp.meta |= {
        "name": name,
        "version": "0.1.0",
        "description": f"Semantic roles on {base.meta['lang']}_{base.meta['name']}",
        "sources": base.meta.get("sources", []),
    }
