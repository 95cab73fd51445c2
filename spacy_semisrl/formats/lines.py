"""Telling the line breaks that end a headline, a list item or a paragraph from those that wrap."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .normalization import ENTITY, plain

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
_BULLET = re.compile(r"(?:[-*•\u2013]|\(?\d{1,2}[.)])\s")
_WORD = re.compile(r"[^\W\d_]+(?:['\u2019][^\W\d_]+)?")
# Four or more words with no lower case, before a capitalized one on the same line
_RUN_IN_HEADLINE = re.compile(
    rf"\s*+(?:(?:{ENTITY}|[^a-z\s])++(?<!,)[ \t]++){{4,40}}+(?=[A-Z][a-z])"
)
# A line is short if it would fill less than this share of the longest near it with one more word.
_SHORT_LINE = 0.75


class _Line(NamedTuple):
    """The offset of a line's first word, its indentation, and its plain text without either."""

    start: int
    indent: int
    text: str


def is_in_capitals(text: str) -> bool:
    """Return whether a text has two words or more, and nearly all its letters are capitals."""
    capitals = sum(map(str.isupper, text))
    return (
        capitals > 4 * sum(map(str.islower, text))
        and sum(len(word) > 1 for word in _WORD.findall(text)) > 1
    )


def is_title(text: str) -> bool:
    """Return whether a text Is a Headline Like This, of three words or more with no stop."""
    if ends_in_stop(text):
        return False
    words = [word for word in text.split() if word[0].isalpha() and word not in CONNECTIVES]
    return len(words) > 2 and all(word[0].isupper() for word in words)


def ends_in_stop(text: str) -> bool:
    """Return whether a text ends in final punctuation, with any quotation marks or brackets."""
    return bool(_FINAL_STOP.search(text[-8:]))


def layout_breaks(block: str) -> Iterator[int]:
    """Yield the offsets at which the layout of a text with no blank line starts something new.

    That is after a headline, and at a list item or an indented paragraph. Any other line break is
    taken for a wrap, since a parser can split a passage but cannot join two.
    """
    if (run_in := _RUN_IN_HEADLINE.match(block)) and is_in_capitals(plain(run_in[0])):
        yield run_in.end()
    if "\n" not in block.strip():
        return
    lines = list(_lines(block))
    is_list = not any(ends_in_stop(line.text) or line.text[0].islower() for line in lines)
    last_break = 0
    for number in range(1, len(lines)):
        above, below = lines[number - 1 : number + 1]
        before = lines[number - 2] if number > 1 else None
        is_first = last_break == number - 1
        if _starts_item(above, below) or _starts_paragraph(before, above, below):
            is_break = True
        elif is_first and is_in_capitals(above.text) and not is_in_capitals(below.text):
            is_break = below.indent > above.indent or not _goes_on(above, below)
        elif ends_in_stop(above.text) or _goes_on(above, below):
            is_break = False
        else:
            # A dateline that was removed leaves the line below a headline short.
            follows_headline = is_first and before and is_in_capitals(before.text)
            starts_sentence = is_first or (before and ends_in_stop(before.text))
            is_break = (
                is_list
                or (
                    not follows_headline
                    and _is_short(above, below, lines[max(number - 3, 0) : number + 3])
                )
                or bool(starts_sentence and _first_word(below) in OPENERS)
                or (number == 1 and _is_long_title(above))
            )
        if is_break:
            last_break = number
            yield below.start


def _lines(block: str) -> Iterator[_Line]:
    """Yield the lines that have something to see."""
    for found in re.finditer(r"(?m)^([^\S\n]*+)(.+)", block):
        if text := plain(found[2]).strip():
            yield _Line(found.start(2), len(found[1].expandtabs()), text)


def _first_word(line: _Line) -> str:
    return line.text.split(maxsplit=1)[0].strip("\"'“„«(,.")


def _goes_on(above: _Line, below: _Line) -> bool:
    """Return whether the words on either side of a line break show that a sentence goes on."""
    last, first = above.text.rsplit(maxsplit=1)[-1], _first_word(below)
    return (
        last.endswith((",", ";", "-", "&", "'s", "\u2019s"))
        or last.lower() in CONNECTIVES
        or first.lower() in COMPANY_SUFFIXES
        or not first[:1].isupper()
    )


def _starts_item(above: _Line, below: _Line) -> bool:
    """Return whether a line starts an item of a list, rather than with a dash or a number."""
    return bool(_BULLET.match(below.text)) and bool(
        below.text[0] in "*•"
        or _BULLET.match(above.text)
        or above.text.endswith(":")
        or ends_in_stop(above.text)
    )


def _starts_paragraph(before: _Line | None, above: _Line, below: _Line) -> bool:
    """Return whether a line is indented as the first of a paragraph, and not as a hanging one."""
    if below.indent <= above.indent or below.text[0].islower() or _BULLET.match(above.text):
        return False
    has_margin = before is not None and before.indent >= above.indent
    is_headline = is_in_capitals(above.text)
    return ends_in_stop(above.text) or ((has_margin or is_headline) and not _goes_on(above, below))


def _is_short(above: _Line, below: _Line, near: list[_Line]) -> bool:
    """Return whether a line ends so early that wrapping cannot have ended it."""
    width = max(len(line.text) for line in near)
    return len(above.text) + 1 + len(below.text.split(maxsplit=1)[0]) < _SHORT_LINE * width


def _is_long_title(above: _Line) -> bool:
    """Return whether a line is a title with more words than a name is likely to have."""
    return len(above.text.split()) > 4 and is_title(above.text) and not is_in_capitals(above.text)
