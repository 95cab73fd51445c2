"""The column layouts of the CoNLL variants, and detecting them from a sentence's rows."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

EMPTY = "_"
NO_SPACE = "SpaceAfter=No"
Table = Sequence[Sequence[str]]


class Layout(NamedTuple):
    """Which column holds what in one CoNLL variant.

    `tree` has the column indices of each token attribute: the gold one, then any predicted one.
    After the first `width` columns come a flag for targets if `has_flag`, the frame, and the roles.
    The word is in the column `form`.
    A layout that `repeats` gives the sentence again for each frame, so it is never complete.
    """

    name: str
    tree: Mapping[str, tuple[int, ...]]
    width: int
    has_flag: bool = True
    repeats: bool = False
    form: int = 1

    @property
    def frame_column(self) -> int:
        return self.width + self.has_flag

    @property
    def is_ud(self) -> bool:
        return "pos" in self.tree


_UD = {"lemmas": (2,), "pos": (3,), "tags": (4,), "morphs": (5,), "heads": (6,), "deps": (7,)}
_2009 = {"lemmas": (2, 3), "tags": (4, 5), "morphs": (6, 7), "heads": (8, 9), "deps": (10, 11)}
# These are the columns for words that are split at their hyphens, which heads and roles refer to.
_2008 = {"lemmas": (6,), "tags": (7,), "heads": (8,), "deps": (9,)}

CONLLU = Layout("conllu", _UD, 10, has_flag=False)
# Universal Propositions 1.0 in all its languages but English
PROPOSITIONS = Layout("propositions", _UD, 8)
LATVIAN = Layout("latvian", _UD, 9, repeats=True)
CONLL_2009 = Layout("conll2009", _2009, 12)
SESAME = Layout("open-sesame", _2009, 12, repeats=True)
CONLL_2008 = Layout("conll2008", _2008, 10, has_flag=False, form=5)
# Those that can be written
LAYOUTS = {layout.name: layout for layout in (CONLLU, PROPOSITIONS, LATVIAN, CONLL_2009)}

# Columns of CoNLL-U, of which all layouts share the first two
ID, FORM, DEPS, MISC = 0, 1, 8, 9
# Columns of open-sesame
SESAME_SENTENCE, SESAME_LEMMA, SESAME_FRAME, SESAME_TAG = 6, 12, 13, 14
_BIO = re.compile(r"O|[BIS]-.+")


def layout_of(table: Table) -> Layout | None:
    """Detect the layout of a sentence. Return None if it is ambiguous, as with no target."""

    def column(at: int) -> set[str]:
        return {cells[at] if at < len(cells) else EMPTY for cells in table}

    if len(table[0]) == 15 and all(map(_BIO.fullmatch, column(SESAME_TAG))) and column(12) != {"Y"}:
        return SESAME
    # In CoNLL-2009, the column after HEAD is a head too.
    if all(map(str.isdecimal, column(8))) and all(cell[:1].isalpha() for cell in column(9)):
        return CONLL_2008
    if len(table[0]) >= 13 and column(12) <= {"Y", EMPTY}:
        has_heads = any(all(map(str.isdecimal, column(at))) for at in _2009["heads"])
        if has_heads or column(7) == column(10) == {EMPTY}:
            return CONLL_2009
    for layout in PROPOSITIONS, LATVIAN:
        if "Y" in column(layout.width):
            return layout
    return CONLLU if column(10) - {EMPTY, ""} else None


def rows_of(tree: Mapping[str, Sequence[Any]], layout: Layout) -> list[list[str]]:
    """Return the first `width` cells for each word of a tree. Missing attributes become "_"."""
    words = tree["words"]
    rows = [[str(at + 1), word, *[EMPTY] * (layout.width - 2)] for at, word in enumerate(words)]
    for name, places in layout.tree.items():
        for at, (cells, value) in enumerate(zip(rows, tree.get(name, ()), strict=False)):
            if name == "heads":
                value = "0" if value == at else str(value + 1)
            for place in places:
                cells[place] = value or EMPTY
    if layout.width > MISC and layout.is_ud:
        for cells, is_spaced in zip(rows[:-1], tree["spaces"], strict=False):
            cells[MISC] = EMPTY if is_spaced else NO_SPACE
    return rows
