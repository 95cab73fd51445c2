"""Finding the stops that end sentences."""

import re
from collections.abc import Iterator

from ...data.records import Offsets
from .edits import Edit

# English and German words after which a sentence goes on, and which titles leave in lower case
CONNECTIVES = frozenset(
    """a an the its his her their our my your of to in on at by for from with into as than and or
    but that is are was were be been has have had will would said says vs
    der die das den dem des einer eine einem einen und oder von vom zum zur im mit für
    """.split()  # noqa: SIM905
)
# English and German words that are capitalized only at the start of a sentence
OPENERS = frozenset(
    """The It Its He She They We His Her Their This These That There In On At But However If When
    Der Die Das Er Es Wir Ein Eine Im Aber
    """.split()  # noqa: SIM905
)
# Words that go on with a company's name, even at the start of a line
COMPANY_SUFFIXES = {"inc", "corp", "co", "cos", "ltd", "plc", "llc", "bros", "ag", "gmbh"}

CLOSERS = "\"'”»)\\]\u2019"
_FINAL_STOP = re.compile(f"[.!?。\uff01\uff1f][{CLOSERS}]*\\Z")
_STOP = re.compile(rf"[.!?](?<![.!?]{{2}})[.!?]*+[{CLOSERS}]*+(?P<gap>\s+)|[。\uff01\uff1f]\s*")
# Before a full stop: an initial, an ordinal, or the end of "e.g" or "Ph.D"
_INITIAL = re.compile(r"(?:\b(?:\w|\d\d)|\.\w\w)\Z")
_LETTERS_BEFORE = re.compile(r"\b[^\W\d_]{1,4}\Z")
_WORD_AFTER = re.compile(r"[\"“]?(\w+)")
# Abbreviations that stand before a name or a number, and those that may end a sentence too
_TITLES = set("mr mrs ms dr prof st sen rep gov gen col lt sgt rev mt vs nr".split())  # noqa: SIM905
_ABBREVIATIONS = COMPANY_SUFFIXES.union(
    "jr sr no fig etc jan feb mar apr aug sep sept oct nov dec".split()  # noqa: SIM905
)
# Text has a sentence on each line if more than this share of its lines end in a stop.
_LINES_WITH_STOPS = 0.7

_UNSPACED = re.compile(
    rf"[.!?](?<=[\w%{CLOSERS}].)[{CLOSERS}]?(?=[\"“]?(?P<word>[A-Z][^\W_]*+)(?P<after>\.\w|[(@/\\_]|))"
)
# What follows a dot in the name of a file, a site or a library
_ENDINGS = set("com net org gov edu io ai js exe dll pdf doc docx txt zip".split())  # noqa: SIM905
_NAMING = {"a", "an", "as", "called", "named", "dubbed"}
_CONTEXT = 60


def ends_in_stop(text: str) -> bool:
    """Return whether a text ends in final punctuation, with any quotation marks or brackets."""
    return bool(_FINAL_STOP.search(text[-8:]))


def sentence_offsets(passage: str) -> Iterator[Offsets]:
    """Yield the offsets of a paragraph's sentences, found by punctuation.

    In doubt it does not split, since the parser can split a passage but cannot join two.
    """
    start = len(passage) - len(passage.lstrip())
    lines = passage.split("\n")
    # Otherwise the lines are wrapped, and where they end says nothing.
    by_line = sum(map(ends_in_stop, lines)) > _LINES_WITH_STOPS * len(lines)
    ends = (stop.end() for stop in _STOP.finditer(passage) if _ends_sentence(stop, by_line))
    for end in (*ends, len(passage)):
        if sentence := passage[start:end].rstrip():
            yield start, start + len(sentence)
        start = end


def _ends_sentence(stop: re.Match[str], by_line: bool) -> bool:
    """Return whether a match of sentence-final punctuation really ends a sentence."""
    text, (start, end) = stop.string, stop.span()
    ends_line, following = by_line and "\n" in stop[0], text[end : end + 1]
    if text[start - 1 : start] == " " and ends_line:
        return True  # Text that is tokenized, with a sentence a line
    if stop[0][0] != ".":
        return not following.islower()
    letters = _LETTERS_BEFORE.search(text, max(0, start - 5), start)
    short_word = letters[0] if letters else ""
    if short_word.lower() in _TITLES:
        return False
    if (after := _WORD_AFTER.match(text, end)) and after[1] in OPENERS:
        return True
    if _INITIAL.search(text, max(0, start - 5), start) or short_word.lower() in _ABBREVIATIONS:
        return False
    if following.islower():
        return ends_line and not short_word and stop.start("gap") == start + 1
    return ends_line or not (short_word.istitle() or following.isdigit())


def missing_spaces(text: str) -> Iterator[Edit]:
    """Put a space between two sentences that have none, but not into a name like Node.js."""
    for stop in _UNSPACED.finditer(text):
        start, end = stop.span()
        *earlier, before = text[max(start - _CONTEXT, 0) : start].split()
        word = stop["word"]
        is_code = stop["after"] and not (stop["after"][0] == "." and before.islower())
        if is_code or word.lower() in _ENDINGS or "://" in before or "\\" in before:
            continue
        if word in OPENERS or (len(word) > 1 and word.istitle() and word.lower() in CONNECTIVES):
            is_missing = len(before) > 1
        else:
            is_name = before[-1].isalnum() and (
                "." in before.strip("$0123456789.")
                or (not before.islower() and not _NAMING.isdisjoint(earlier[-1:]))
                or (before[0].isupper() and not word.istitle() and not word.isupper())
                or (len(word) == 1 and word not in "AI")
                or (len(word) == 1 and before.isupper())
                or text[stop.end("word") : stop.end("word") + 1] in ("", ".", ")")
            )
            is_abbreviation = len(before) < 2 or before.lower() in _TITLES
            is_missing = len(earlier) > 1 and not is_name and not is_abbreviation
        if is_missing:
            # A straight quotation mark opens the next sentence unless one is open.
            opens = stop[0].endswith('"') and not text.count('"', max(start - 500, 0), start) % 2
            yield end - opens, end - opens, " "
