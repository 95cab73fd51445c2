"""What PARSEVAL leaves out and treats as equal: from an EVALB parameter file, or from a scheme."""

from dataclasses import dataclass, field
from pathlib import Path

from ..errors import SemisrlError, check_choice
from ..files import read_lines
from .formats.labels import unescaped
from .scheme import Scheme
from .tree import EMPTY_TAG, ROOT_LABELS

_NUMBERS = ("DEBUG", "MAX_ERROR", "CUTOFF_LEN", "LABELED")
_SINGLES = ("DELETE_LABEL", "DELETE_LABEL_FOR_LENGTH", "QUOTE_LABEL")
_PAIRS = ("EQ_LABEL", "EQ_WORD")


@dataclass
class Parameters:
    """The equalities map each label or word to those that it also matches."""

    deleted: set[str] = field(default_factory=set)
    deleted_for_length: set[str] = field(default_factory=set)
    equal_labels: dict[str, set[str]] = field(default_factory=dict)
    equal_words: dict[str, set[str]] = field(default_factory=dict)
    is_labelled: bool = True
    cutoff: int = 40


def default_parameters(scheme: Scheme) -> Parameters:
    return Parameters({*ROOT_LABELS, EMPTY_TAG, *scheme.punctuation}, {EMPTY_TAG})


def read_parameters(path: Path) -> Parameters:
    parameters = Parameters()
    for place, line in read_lines(path, "utf-8"):
        key, *values = line.split() or ["#"]
        if key.startswith("#"):
            continue
        check_choice(f"{place}: the keyword", key, (*_NUMBERS, *_SINGLES, *_PAIRS))
        if key in _NUMBERS:
            if not (values and values[0].isdecimal() and len(values[0]) < 10):
                raise SemisrlError(f"{place}: {key} needs a whole number")
        elif len(values) != 1 + (key in _PAIRS):
            raise SemisrlError(
                f"{place}: {key} needs {'two values' if key in _PAIRS else 'one value'}"
            )
        # A label is read with its brackets, except for Penn's tags that are only such a name.
        spellings = {*values, *map(unescaped, values)}
        if key == "CUTOFF_LEN":
            parameters.cutoff = int(values[0])
        elif key == "LABELED":
            parameters.is_labelled = bool(int(values[0]))
        elif key == "DELETE_LABEL":
            parameters.deleted |= spellings
        elif key == "DELETE_LABEL_FOR_LENGTH":
            parameters.deleted_for_length |= spellings
        elif key in _PAIRS:
            equal = parameters.equal_labels if key == "EQ_LABEL" else parameters.equal_words
            for spelling in spellings:
                equal.setdefault(spelling, set()).update(spellings)
    return parameters
