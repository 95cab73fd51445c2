"""Reading and validating the config of `treebank compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    InstanceOf,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from ...experiments.protocol import reading_config
from ...files import existing
from ...util.errors import check_choice, located
from ..benepar.settings import CHARACTERS, ENCODER, TAGS, Settings, make_settings
from ..scheme import AUTO, choose_scheme
from ..transforms import TransformChain

# The default budget is in steps rather than minutes, so that all variants are trained on the same
# batches and the results are reproducible.
_DEFAULT_STEPS = 1000


def _string_as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _keep_as_given(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Validate a number without making it a float, so that results.json shows 750, not 750.0."""
    validate(value)
    return value


_Budget = Annotated[float, Field(gt=0), WrapValidator(_keep_as_given)]
# The config's parser reads an unquoted value such as 2005 as a number.
_Text = Annotated[str, BeforeValidator(str)]
_NonEmptyText = Annotated[str, Field(min_length=1)]


class _CompareConfigBlock(BaseModel):
    """A block of the config, whose values must have exactly the declared types."""

    model_config = ConfigDict(strict=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, block: object) -> object:
        """Raise an error that lists the allowed keys, which `extra="forbid"` does not."""
        for key in block if isinstance(block, dict) else ():
            check_choice("a key", key, cls.model_fields)
        return block


class _SharedSettings(_CompareConfigBlock):
    """The block [compare]: the settings that apply to each treebank that does not override them."""

    parser: Literal["pcfg", "benepar"] = "pcfg"
    max_words: int = Field(default=40, ge=1)
    folds: int = Field(default=1, ge=1, le=100)
    seed: int = Field(default=0, ge=0)
    resamples: int = Field(default=1000, ge=10, le=100_000)
    inputs: list[Literal["tags", "characters", "encoder"]] | None = Field(
        default=None, min_length=1
    )
    encoder: str | None = None
    minutes: _Budget | None = None
    steps: _Budget | None = None
    task: bool = True
    fallback: bool = False
    skip_invalid: bool = False


class _TreebankBlock(_SharedSettings):
    """A block [treebanks.NAME]."""

    path: Annotated[list[_NonEmptyText], Field(min_length=1), BeforeValidator(_string_as_list)]
    variants: dict[str, Annotated[list[str], BeforeValidator(_string_as_list)]] = Field(
        min_length=1
    )
    encoding: _Text = "utf-8"
    scheme: _Text = AUTO
    note: _Text = ""


class _CompareConfig(_CompareConfigBlock):
    """The whole config. [paths] only holds variables for the other blocks."""

    compare: _SharedSettings = _SharedSettings()
    treebanks: dict[str, _TreebankBlock] = Field(min_length=1)
    paths: dict[str, Any] = {}


class TreebankConfig(_TreebankBlock):
    """One treebank's block, with what it names looked up. The first variant is the baseline."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    name: str
    paths: list[Path]
    chains: dict[str, TransformChain]
    benepar: list[InstanceOf[Settings]]


def read_treebanks(
    path: Path, folder: Path, parser: str | None = None, gpu_id: int | None = None, **switches: bool
) -> list[TreebankConfig]:
    """Read a config, whose paths are relative to `folder`.

    `parser` overrides the config's, and so does each of the `switches` that is on.
    """
    with reading_config(path) as raw_config:
        config = _CompareConfig.model_validate(raw_config)
        shared = config.compare
        treebanks = []
        for name, block in config.treebanks.items():
            inherited = shared.model_fields_set - block.model_fields_set
            updates = {key: getattr(shared, key) for key in inherited}
            updates |= {key: True for key, is_on in switches.items() if is_on}
            if parser:
                updates["parser"] = parser
            with located(f"[treebanks.{name}]"):
                treebanks.append(_resolve(name, block.model_copy(update=updates), folder, gpu_id))
        return treebanks


def _resolve(name: str, block: _TreebankBlock, folder: Path, gpu_id: int | None) -> TreebankConfig:
    """Look up the files, scheme and transforms that a block names, and raise if one is missing."""
    scheme = str(folder / block.scheme) if block.scheme.endswith(".toml") else block.scheme
    choose_scheme(scheme)
    hint = "; paths are relative to the config's folder, or to the one that --data names"
    return TreebankConfig(
        **dict(block.model_copy(update={"scheme": scheme})),
        name=name,
        paths=[existing(folder / Path(path).expanduser(), hint) for path in block.path],
        chains={variant: TransformChain(names) for variant, names in block.variants.items()},
        benepar=_benepar_settings(block, gpu_id) if block.parser == "benepar" else [],
    )


def _benepar_settings(block: _TreebankBlock, gpu_id: int | None) -> list[Settings]:
    """Return the training settings of a benepar model for each of the block's inputs."""
    inputs: Sequence[str] = block.inputs or [TAGS, ENCODER if block.encoder else CHARACTERS]
    steps = _DEFAULT_STEPS if block.minutes is None and block.steps is None else block.steps
    return [
        make_settings(
            input=input_kind,
            encoder=block.encoder if input_kind == ENCODER else None,
            minutes=block.minutes,
            steps=steps,
            seed=block.seed,
            gpu_id=gpu_id,
        )
        for input_kind in dict.fromkeys(inputs)
    ]
