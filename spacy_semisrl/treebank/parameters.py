"""Parameters of PARSEVAL scoring, read from an EVALB parameter file or derived from a scheme."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from ..files import read_lines
from ..util.diagnostics import Diagnostics, quote
from ..util.errors import SemisrlError
from .formats.labels import unescaped
from .scheme import Scheme
from .tree import EMPTY_TAG, ROOT_LABELS

_NUMBER_KEYWORDS = ("DEBUG", "MAX_ERROR", "CUTOFF_LEN", "LABELED", "DISC_ONLY")
_LABEL_KEYWORDS = ("DELETE_LABEL", "DELETE_LABEL_FOR_LENGTH", "QUOTE_LABEL", "DELETE_WORD")
_PAIR_KEYWORDS = ("EQ_LABEL", "EQ_WORD")


@dataclass
class EvalbParameters:
    """The labels that scoring ignores, and the labels and words that it treats as equal.

    The fields follow EVALB's keywords, and disco-dop's DELETE_WORD and DISC_ONLY. `equal_labels`
    and `equal_words` map each label or word to the set that it matches.
    """

    deleted: set[str] = field(default_factory=set)
    deleted_for_length: set[str] = field(default_factory=set)
    equal_labels: dict[str, set[str]] = field(default_factory=dict)
    equal_words: dict[str, set[str]] = field(default_factory=dict)
    is_labelled: bool = True
    cutoff: int = 40
    deleted_words: set[str] = field(default_factory=set)
    only_discontinuous: bool = False

    def are_equal(self, one: str, other: str) -> bool:
        """Return whether two labels count as the same."""
        return one == other or other in self.equal_labels.get(one, ())

    def are_same_category(self, one: str, other: str) -> bool:
        """Return whether two brackets with these labels match, if their words are the same."""
        return not self.is_labelled or self.are_equal(one, other)


def default_parameters(scheme: Scheme) -> EvalbParameters:
    """Return parameters that ignore the root, empty elements and the scheme's punctuation."""
    return EvalbParameters({*ROOT_LABELS, EMPTY_TAG, *scheme.punctuation}, {EMPTY_TAG})


def read_parameters(path: Path) -> EvalbParameters:
    """Read an EVALB parameter file, such as COLLINS.prm. As in EVALB, an unknown keyword warns."""
    parameters, diagnostics = EvalbParameters(), Diagnostics()
    keywords = (*_NUMBER_KEYWORDS, *_LABEL_KEYWORDS, *_PAIR_KEYWORDS)
    has_keyword = False
    for origin, line in read_lines(path, "utf-8"):
        key, *values = line.split() or ["#"]
        if key.startswith("#"):
            continue
        if key not in keywords:
            similar = get_close_matches(key[:40].upper(), keywords, 1)
            hint = f"; is it {similar[0]}?" if similar else ""
            diagnostics.add("Unknown parameters ignored", origin, quote(key) + hint)
            continue
        has_keyword = True
        if key in _NUMBER_KEYWORDS:
            if not (values and values[0].isdecimal() and len(values[0]) < 10):
                raise SemisrlError(f"{origin}: {key} needs a whole number")
        elif key in _PAIR_KEYWORDS and len(values) != 2:
            raise SemisrlError(f"{origin}: {key} needs two values")
        elif key in _LABEL_KEYWORDS and len(values) != 1:
            raise SemisrlError(f"{origin}: {key} needs one value")
        # Reading a tree turns $-LRB- into $(, but keeps Penn's tag -LRB-, so match both spellings.
        spellings = {*values, *map(unescaped, values)}
        if key == "CUTOFF_LEN":
            parameters.cutoff = int(values[0])
        elif key == "LABELED":
            parameters.is_labelled = bool(int(values[0]))
        elif key == "DISC_ONLY":
            parameters.only_discontinuous = bool(int(values[0]))
        elif key == "DELETE_WORD":
            parameters.deleted_words |= spellings
        elif key == "DELETE_LABEL":
            parameters.deleted |= spellings
        elif key == "DELETE_LABEL_FOR_LENGTH":
            parameters.deleted_for_length |= spellings
        elif key in _PAIR_KEYWORDS:
            equal = parameters.equal_labels if key == "EQ_LABEL" else parameters.equal_words
            for spelling in spellings:
                equal.setdefault(spelling, set()).update(spellings)
    if diagnostics.counts and not has_keyword:
        raise SemisrlError(f"{path}: no line starts with one of: {', '.join(keywords)}")
    diagnostics.report()
    return parameters
