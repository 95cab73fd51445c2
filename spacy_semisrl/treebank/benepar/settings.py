"""The settings for training benepar, and checks that do not need it to be installed."""

from dataclasses import dataclass
from math import inf
from pathlib import Path

from ...util.defaults import DEFAULT_ENCODER
from ...util.errors import SemisrlError, check_choice
from ...util.extras import require_extra

TAGS, CHARACTERS, ENCODER = INPUTS = ("tags", "characters", "encoder")
WEIGHTS_FILE = "benepar_model.bin"

_DEFAULT_MINUTES = 15.0


@dataclass(frozen=True)
class Settings:
    """Validated training settings. `minutes` and `steps` are the budget, and inf means no limit."""

    input: str
    encoder: str
    minutes: float
    steps: float
    seed: int
    gpu_id: int | None


def make_settings(
    input: str | None = None,
    encoder: object = None,
    minutes: float | None = None,
    steps: float | None = None,
    seed: int = 0,
    gpu_id: int | None = None,
) -> Settings:
    """Validate the user's training options and fill in the defaults."""
    input = input or (ENCODER if encoder else CHARACTERS)
    check_choice("the input", input, INPUTS)
    if encoder and input != ENCODER:
        raise SemisrlError(f"an encoder is named, but the input is {input!r}")
    for name, value in ("minutes", minutes), ("steps", steps):
        if value is not None and not (type(value) in (int, float) and value > 0):
            raise SemisrlError(f"{name} is {value!r}, but must be a number above 0")
    if not 0 <= seed < 2**32:
        raise SemisrlError(f"the seed is {seed}, but must be from 0 to {2**32 - 1:,}")
    check_installed()
    name = str(encoder or DEFAULT_ENCODER) if input == ENCODER else ""
    return Settings(
        input, name, minutes or (inf if steps else _DEFAULT_MINUTES), steps or inf, seed, gpu_id
    )


def check_installed() -> None:
    """Raise an error that gives the install command if benepar is missing."""
    require_extra("benepar", "benepar")


def is_model(path: object) -> bool:
    """Return whether `path` is the folder of a benepar model."""
    return isinstance(path, str | Path) and Path(path, WEIGHTS_FILE).is_file()
