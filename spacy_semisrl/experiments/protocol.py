"""Reading and validating the config of an experiment."""

import configparser
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from thinc.api import Config

from ..files import read_text
from ..util.errors import SemisrlError

# The format version of results.json
VERSION = 1

Item = TypeVar("Item")


def _without_repeats(values: list[Item]) -> list[Item]:
    if len(set(values)) < len(values):
        raise ValueError("a value that repeats would count twice")
    return values


# A list of the values that a setting takes in turn.
Values = Annotated[list[Item], Field(min_length=1), AfterValidator(_without_repeats)]
Preset = Literal["fast", "paper", "accurate"]
# Tune on "dev", and report on "test".
Part = Literal["dev", "test"]


class ConfigBlock(BaseModel):
    """A block of a config. Unknown settings are refused, and no value is converted."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class ProtocolBlock(ConfigBlock):
    """The block that says which experiment to run."""

    def results(self, **parts: Any) -> dict[str, Any]:
        """Return what results.json holds: its format version, this block, and `parts`."""
        return {"version": VERSION, "protocol": self.model_dump(), **parts}


class Paths(ConfigBlock):
    """The block [paths], whose settings the command's options replace."""

    model_config = ConfigDict(extra="ignore")

    framenet: str | None = None
    wordsim: str | None = None
    corpora: str | None = None


@contextmanager
def reading_config(path: Path) -> Iterator[Config]:
    """Yield a config. An error in reading or validating it becomes one that names the file."""
    content = read_text(path)
    try:
        yield Config().from_str(content)
    except ValidationError as error:
        raise SemisrlError(f"{path}: " + "\n  ".join(_problems(error))) from None
    except (TypeError, ValueError, configparser.Error) as error:
        raise SemisrlError(f"{path}: {str(error).strip()}") from None


def _problems(error: ValidationError) -> Iterator[str]:
    """Yield a line for each bad setting, with the value received and what is allowed."""
    for problem in error.errors():
        # The other parts are positions in a list, and the members of a union.
        name = ".".join(part for part in map(str, problem["loc"]) if part.isidentifier())
        reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if problem["type"] == "missing":
            yield f"the setting {name!r} is missing"
        elif problem["type"] == "extra_forbidden":
            yield f"there is no setting {name!r}"
        elif isinstance(problem["input"], dict):
            yield f"{name}: {reason}" if name else reason
        else:
            yield f"{name} has {problem['input']!r}, but {reason}"


def read_protocol(path: Path, kinds: Mapping[str, type[ConfigBlock]]) -> tuple[ConfigBlock, Paths]:
    """Return the one block of a config that `kinds` names, and its block [paths]."""
    with reading_config(path) as config:
        names = [name for name in kinds if name in config]
        if len(names) != 1:
            blocks = " or ".join(f"[{name}]" for name in kinds)
            amount = "more than one" if names else "no"
            raise SemisrlError(f"the config has {amount} block {blocks}")
        protocol = kinds[names[0]].model_validate(config[names[0]])
        return protocol, Paths.model_validate(config.get("paths", {}))
