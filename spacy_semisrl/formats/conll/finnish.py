"""The Finnish PropBank, which has its senses in CoNLL-U's column MISC, and its roles in DEPS."""

import re

from ...util.errors import SemisrlError
from .blocks import ConllRow, ConllSentence
from .layouts import CONLLU, DEPS, EMPTY, ID, MISC

_SENSE = re.compile(r"PBSENSE=(.+)")
# As in 3:PBArg_0 and 3:PBArgM_tmp, where 3 is the predicate's word
_ARGUMENT = re.compile(r"([^:]+):PBArg(M?)_(.+)")


def has_senses(block: ConllSentence) -> bool:
    """Return whether a sentence is plain CoNLL-U with a sense of the Finnish PropBank."""
    return any(len(r.cells) == CONLLU.width and "PBSENSE=" in r.cells[MISC] for r in block.words)


def move_to_columns(block: ConllSentence) -> None:
    """Move a sentence's senses and roles into further columns, as Universal Propositions has."""
    senses = {
        row.cells[ID]: found[0][1] for row in block.words if (found := _take(row, MISC, _SENSE))
    }
    for row in block.words:
        roles: dict[str, list[str]] = {predicate: [] for predicate in senses}
        for predicate, modifier, name in map(re.Match.groups, _take(row, DEPS, _ARGUMENT)):
            if predicate not in roles:
                raise SemisrlError(f"{row.place}: a role is of word {predicate}, with no PBSENSE")
            roles[predicate].append(f"ARGM-{name.upper()}" if modifier else f"ARG{name.upper()}")
        row.cells += [senses.get(row.cells[ID], EMPTY)]
        row.cells += ["|".join(names) or EMPTY for names in roles.values()]


def _take(row: ConllRow, column: int, pattern: re.Pattern[str]) -> list[re.Match[str]]:
    """Remove the items that match from a cell, and return their matches."""
    items = row.cells[column].split("|")
    row.cells[column] = "|".join(item for item in items if not pattern.fullmatch(item)) or EMPTY
    return list(filter(None, map(pattern.fullmatch, items)))
