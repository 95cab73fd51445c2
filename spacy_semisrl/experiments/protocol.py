"""Reading the block of a config that describes an experiment."""

import configparser
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from inspect import signature
from pathlib import Path
from typing import Any, TypeVar

from thinc.api import Config

from ..errors import SemisrlError, check_choice
from ..files import read_text

Protocol = TypeVar("Protocol")

_PATHS = ("framenet", "wordsim")


@contextmanager
def reading_config(path: Path) -> Iterator[Config]:
    """A config, whose name is put before any error of the block."""
    content = read_text(path)
    try:
        yield Config().from_str(content)
    except (TypeError, ValueError, configparser.Error) as error:
        raise SemisrlError(f"{path}: {str(error).strip()}") from None


def read_protocol(
    path: Path, kinds: Mapping[str, Callable[..., Protocol]]
) -> tuple[Protocol, dict[str, str]]:
    """The protocol in the block that one of `kinds` names, and the block [paths]."""
    with reading_config(path) as config:
        found = [name for name in kinds if name in config]
        if len(found) != 1:
            blocks = " or ".join(f"[{name}]" for name in kinds)
            raise SemisrlError(
                f"the config has {'more than one' if found else 'no'} block {blocks}"
            )
        paths = {name: str(config.get("paths", {}).get(name) or "") for name in _PATHS}
        kind, settings = kinds[found[0]], config[found[0]]
        names = signature(kind).parameters
        for name in settings:
            check_choice("a setting", name, names)
        if missing := [name for name in names if name not in settings]:
            raise SemisrlError(f"[{found[0]}] lacks: {', '.join(missing)}")
        return kind(**settings), paths


def check_list(name: str, values: Any) -> None:
    if not (isinstance(values, list) and values):
        raise SemisrlError(f"{name} is {values!r}, but must be a list that is not empty")


def check_numbers(name: str, values: list[Any], least: int) -> None:
    if not all(type(number) is int and number >= least for number in values):
        raise SemisrlError(f"{name} must be whole numbers from {least} up")
