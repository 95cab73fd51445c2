"""Joining pages, without their numbers and running heads."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from .edits import PARAGRAPH_SEPARATOR, Edit
from .hyphens import HYPHENS
from .lines import is_in_capitals, is_title
from .stops import CONNECTIVES, OPENERS, ends_in_stop, sentence_offsets

_PAGE_NUMBER = re.compile(
    r"(?i)[-=\u2013\u2014\[( ]*+(?:page |p\. ?|seite )?\d{1,4}(?: ?(?:of|/|von) ?\d{1,4})?"
    r"[-=\u2013\u2014\]) ]*+|[ivx]{1,5}"
)
_NUMBERED = re.compile(r"(?i)\A\d{1,4}(?:\s\s|\s\|)|(?:\s\s|[|\u2013-]\s)\d{1,4}\Z|\bpage \d")
_LINE = re.compile(r"\S(?:[^\n\f]*\S)?")
# Without a form feed, a page ends at a lone number, or at a blank line inside a sentence.
_MAY_END_PAGE = re.compile(
    r"\n[ \t]*+(?:\n[ \t]*+(?:[a-z]|.{0,20}\d.{0,15}\n[ \t]*+\n)|[-=\[ ]*+Page \d)"
)
# A blank line below a long line, and the letter after it
_BLANK_LINE = re.compile(r"\n(?<=.{30}\n)([ \t]*+\n)(?=[ \t]*+(\S))")
_MIN_WORDS = 6
# The most lines and characters of a running head or foot
_MAX_LINES, _MAX_LENGTH = 3, 120


class _Line(NamedTuple):
    """A line that is not blank, and the space before it."""

    start: int
    end: int
    text: str
    gap: str

    @property
    def is_set_off(self) -> bool:
        return self.gap.count("\n") > 1 or "\f" in self.gap

    @property
    def pattern(self) -> str:
        """What the line has in common with the running heads of other pages."""
        return " ".join(re.sub(r"\d+", "", self.text).split())


def double_spacing(text: str) -> Iterator[Edit]:
    """Remove the blank lines inside sentences if there is one below every line."""
    found = _BLANK_LINE.finditer(text)
    blanks = [at for at in found if not ends_in_stop(text[at.start() - 9 : at.start()].rstrip())]
    going_on = sum(blank[2].islower() for blank in blanks)
    if going_on > max(2, text.count("\n") / 8) and not text.islower():
        yield from ((*blank.span(1), "") for blank in blanks)


def page_breaks(text: str) -> Iterator[Edit]:
    """Replace all that stands between the text of two pages by the space that belongs there."""
    if "\f" not in text and not _MAY_END_PAGE.search(text):
        return
    lines, done = [], 0
    for found in _LINE.finditer(text):
        lines.append(_Line(*found.span(), found[0], text[done : found.start()]))
        done = found.end()
    tops = [number for number in range(1, len(lines)) if _starts_page(lines, number)]
    at_edges = {at for top in tops for at in range(max(top - _MAX_LINES, 0), top + _MAX_LINES)}
    counts = Counter(lines[at].pattern for at in at_edges if at < len(lines))
    dropped = {number for top in tops for number in _furniture(lines, top, counts)}
    kept, has_form_feeds = (at for at in range(len(lines)) if at not in dropped), "\f" in text
    breaks = dropped.union(at - 1 for at in tops)
    for first, second in pairwise(kept):
        above, below = lines[first], lines[second]
        between = text[above.end : below.start]
        if second - 1 in breaks and PARAGRAPH_SEPARATOR not in between:
            joint = _joint(above.text, below.text, between)
            if has_form_feeds or joint != "\n\n":
                yield above.end, below.start, joint


def _starts_page(lines: list[_Line], number: int) -> bool:
    line, above = lines[number], lines[number - 1]
    stands_out = (above.is_set_off and line.is_set_off) or "Page" in above.text
    if "\f" in line.gap or (stands_out and _PAGE_NUMBER.fullmatch(above.text)):
        return True
    if not line.is_set_off or not line.text.split(maxsplit=1)[0].islower():
        return False
    is_foot = number > 1 and above.is_set_off and _is_foot(above.text, lines[number - 2].text)
    return line.text[0].isalpha() and _is_cut_off(lines[number - 1 - is_foot].text)


def _is_cut_off(line: str) -> bool:
    """Return whether a line is prose that stops in the middle of a sentence."""
    words = line.split()
    is_prose = len(words) >= _MIN_WORDS and line[0].isalnum() and not _is_heading(line)
    # In a text with no capitals, a small letter does not show that a sentence goes on.
    goes_on = words[-1] in CONNECTIVES or (line[-1].isalpha() and not line.islower())
    return is_prose and (goes_on or line.endswith(",")) and "\t" not in line


def _is_foot(line: str, above: str) -> bool:
    """Return whether a line that stands alone interrupts the sentence above it."""
    if ends_in_stop(above) or _is_heading(above) or ends_in_stop(line):
        return False
    is_dated = line[0].isupper() and line[-1].isdigit() and len(line.split()) <= _MIN_WORDS
    return is_dated or _is_heading(line)


def _furniture(lines: list[_Line], top: int, counts: Counter[str]) -> Iterator[int]:
    """Yield the numbers of the lines around a page's top that are no part of the text."""

    def is_certain(line: _Line) -> bool:
        is_repeated = counts[line.pattern] > 1 and _is_heading(line.text)
        return bool(_PAGE_NUMBER.fullmatch(line.text) or is_repeated or _is_numbered(line.text))

    last = top - 1
    while last > max(top - 1 - _MAX_LINES, 0):
        line = lines[last]
        above = last - 1 - (last > 1 and is_certain(lines[last - 1]))
        if not is_certain(line) and not (
            line.is_set_off and _is_foot(line.text, lines[above].text)
        ):
            break
        yield last
        last -= 1
    for number in range(top, min(top + _MAX_LINES, len(lines) - 1)):
        line, below = lines[number], lines[number + 1]
        stands_apart = below.is_set_off or _PAGE_NUMBER.fullmatch(below.text)
        if stands_apart:
            is_head = not line.text[0].islower() and not ends_in_stop(line.text)
        else:
            is_unlike_prose = (
                line.text.isupper() or line.text[-1].isdigit() or below.text[0].islower()
            )
            is_head = _is_heading(line.text) and len(line.text.split()) > 2 and is_unlike_prose
        interrupts = (
            not ends_in_stop(lines[last].text) and is_head and len(line.text) <= _MAX_LENGTH
        )
        if not is_certain(line) and not interrupts:
            break
        yield number


def _is_heading(line: str) -> bool:
    """Return whether a line looks like a title, which may be short or have a number."""
    words = [word for word in line.split() if word[0].isalpha() and word not in CONNECTIVES]
    is_short = len(line) <= _MAX_LENGTH and not line.endswith((",", *HYPHENS))
    is_part = line[0].islower() or line.rsplit(maxsplit=1)[-1] in CONNECTIVES
    is_capitalized = bool(words) and all(word[0].isupper() for word in words)
    return is_short and (is_capitalized or line[0] == "©") and not is_part


def _is_numbered(line: str) -> bool:
    """Return whether a line has a page's number at one end, set off from a title."""
    return len(line) <= _MAX_LENGTH and not ends_in_stop(line) and bool(_NUMBERED.search(line))


def _joint(above: str, below: str, between: str) -> str:
    """Return the space between the last line of a page and the first of the next."""
    if above.endswith(tuple(HYPHENS)):
        return "\n"
    tail = above[-_MAX_LENGTH:]
    ends = (end for _, end in sentence_offsets(f"{tail} {below[:_MAX_LENGTH]}"))
    if len(tail.rstrip()) in ends:
        return "\n\n" if re.search(r"\n\s*?\n", between) else "\n"
    is_new = below.split(maxsplit=1)[0] in OPENERS or below[0] in "#*•"
    follows_title = (is_title(above) or is_in_capitals(above)) and (above[0] + below[0]).isupper()
    goes_on = above.rsplit(maxsplit=1)[-1] in CONNECTIVES or above.endswith(",")
    return "\n\n" if (is_new or follows_title) and not goes_on else " "
