"""Reading the config of `treebank compare`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import SemisrlError, check_choice, located
from ..files import existing
from ..treebank.benepar.settings import CHARACTERS, ENCODER, TAGS, Settings, settings_of
from ..treebank.parsing import PARSERS
from ..treebank.scheme import AUTO, choose_scheme
from ..treebank.transforms import Chain
from .protocol import check_list, check_numbers, reading_config

_DEFAULTS = {"parser": "pcfg", "max_words": 40, "folds": 1, "seed": 0, "resamples": 1000}
_OF_BENEPAR = {"inputs": None, "encoder": None, "minutes": None, "steps": None, "task": True}
# Steps, as then each variant learns from the same sentences, and the figures can be repeated.
_STEPS = 1000
_LEAST = {"max_words": 1, "folds": 1, "seed": 0, "resamples": 10}
_MOST = {"folds": 100, "resamples": 100_000}
_OF_TREEBANK = ("path", "encoding", "scheme", "note", "variants")


@dataclass(frozen=True)
class Treebank:
    """The first of `variants` is the one that the others are compared with."""

    name: str
    paths: list[Path]
    variants: dict[str, Chain]
    encoding: str
    scheme: str
    note: str
    parser: str
    max_words: int
    folds: int
    seed: int
    resamples: int
    benepar: list[Settings]
    has_task: bool


def read_treebanks(
    path: Path, folder: Path, parser: str | None = None, gpu_id: int | None = None
) -> list[Treebank]:
    """Paths in the config are taken from `folder`, and `parser` replaces the config's."""
    with reading_config(path) as config:
        for block in config:
            check_choice("a block", block, ("compare", "treebanks", "paths"))
        shared = config.get("compare", {})
        for key in shared:
            check_choice("a setting of [compare]", key, (*_DEFAULTS, *_OF_BENEPAR))
        if not config.get("treebanks"):
            raise SemisrlError("the config has no block [treebanks.NAME]")
        treebanks = []
        for name, settings in config["treebanks"].items():
            with located(f"[treebanks.{name}]"):
                if not isinstance(settings, dict):
                    raise SemisrlError("this must be a block of its own")
                settings = _DEFAULTS | _OF_BENEPAR | shared | settings
                settings["parser"] = parser or settings["parser"]
                treebanks.append(_treebank(name, settings, folder, gpu_id))
        return treebanks


def _treebank(name: str, settings: dict[str, Any], folder: Path, gpu_id: int | None) -> Treebank:
    for key in settings:
        check_choice("a setting", key, (*_OF_TREEBANK, *_DEFAULTS, *_OF_BENEPAR))
    for key, least in _LEAST.items():
        check_numbers(key, [settings[key]], least)
        if settings[key] > _MOST.get(key, settings[key]):
            raise SemisrlError(f"{key} may be at most {_MOST[key]:,}")
    check_choice("the parser", settings["parser"], PARSERS)
    if not isinstance(settings["task"], bool):
        raise SemisrlError("task must be true or false")
    variants = settings.get("variants")
    if not (isinstance(variants, dict) and variants):
        raise SemisrlError(f"it needs a block [treebanks.{name}.variants], with at least one")
    for variant, names in variants.items():
        if not _is_text(names):
            raise SemisrlError(f"the variant {variant} must be a list of transforms, or []")
    given = settings.get("path", [])
    if not (given and _is_text(given)):
        raise SemisrlError("name its file or folder, or a list of them, as `path`")
    scheme = str(settings.get("scheme", AUTO))
    scheme = str(folder / scheme) if scheme.endswith(".toml") else scheme
    choose_scheme(scheme)
    hint = "; a path is taken from the config's folder, or from the one that --data names"
    return Treebank(
        name,
        [
            existing(folder / Path(path).expanduser(), hint)
            for path in (given if isinstance(given, list) else [given])
        ],
        {variant: Chain(names) for variant, names in variants.items()},
        encoding=str(settings.get("encoding", "utf-8")),
        scheme=scheme,
        note=str(settings.get("note", "")),
        benepar=_benepar(settings, gpu_id) if settings["parser"] == "benepar" else [],
        has_task=settings["task"],
        **{key: settings[key] for key in _DEFAULTS},
    )


def _benepar(settings: dict[str, Any], gpu_id: int | None) -> list[Settings]:
    encoder, minutes, steps = (settings[key] for key in ("encoder", "minutes", "steps"))
    inputs = settings["inputs"]
    if inputs is None:
        inputs = [TAGS, ENCODER if encoder else CHARACTERS]
    check_list("inputs", inputs)
    budget = minutes, _STEPS if minutes is None and steps is None else steps
    return [
        settings_of(its, encoder if its == ENCODER else None, *budget, settings["seed"], gpu_id)
        for its in dict.fromkeys(map(str, inputs))
    ]


def _is_text(value: object) -> bool:
    """Whether it is a string or a list of strings."""
    return all(isinstance(item, str) for item in (value if isinstance(value, list) else [value]))
