"""Reading the config of `treebank compare`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import SemisrlError, check_choice, located
from ..files import existing
from ..treebank.parsing import trainer
from ..treebank.scheme import AUTO, choose_scheme
from ..treebank.transforms import Chain
from .protocol import check_numbers, reading_config

_DEFAULTS = {"parser": "pcfg", "max_words": 40, "folds": 1, "seed": 0, "resamples": 1000}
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


def read_treebanks(path: Path, folder: Path) -> list[Treebank]:
    """Paths in the config are taken from `folder`."""
    with reading_config(path) as config:
        for block in config:
            check_choice("a block", block, ("compare", "treebanks", "paths"))
        shared = config.get("compare", {})
        for key in shared:
            check_choice("a setting of [compare]", key, _DEFAULTS)
        if not config.get("treebanks"):
            raise SemisrlError("the config has no block [treebanks.NAME]")
        treebanks = []
        for name, settings in config["treebanks"].items():
            with located(f"[treebanks.{name}]"):
                if not isinstance(settings, dict):
                    raise SemisrlError("this must be a block of its own")
                treebanks.append(_treebank(name, _DEFAULTS | shared | settings, folder))
        return treebanks


def _treebank(name: str, settings: dict[str, Any], folder: Path) -> Treebank:
    for key in settings:
        check_choice("a setting", key, (*_OF_TREEBANK, *_DEFAULTS))
    for key, least in _LEAST.items():
        check_numbers(key, [settings[key]], least)
        if settings[key] > _MOST.get(key, settings[key]):
            raise SemisrlError(f"{key} may be at most {_MOST[key]:,}")
    trainer(str(settings["parser"]))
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
        **{key: settings[key] for key in _DEFAULTS},
    )


def _is_text(value: object) -> bool:
    """Whether it is a string or a list of strings."""
    return all(isinstance(item, str) for item in (value if isinstance(value, list) else [value]))
