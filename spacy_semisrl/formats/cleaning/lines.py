"""Telling the line breaks that end a headline or a paragraph from those that wrap."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .edits import BREAK, Edit, EditedText
from .stops import COMPANY_SUFFIXES, CONNECTIVES, OPENERS, ends_in_stop

_WORD = re.compile(r"[^\W\d_]+(?:['\u2019][^\W\d_]+)?")
_BLOCK = re.compile(r"(?m)^[^\S\n]*+\S.*+(?:\n[^\S\n]*+\S.*+)*+")
_LINE = re.compile(r"(?m)^([^\S\n]*+)(.++)")
# A line of a list has no sentence that goes on from the line above, or that ends in it.
_PROSE = re.compile(r"\A[a-zß-ÿ]|[a-z]{4}[.!?] |[a-z]:\Z")
# Writers of Markdown keep a link on one line.
_FIRST_WORD = re.compile(r"[\s>]*+((?:\[[^\]\n]*+\]\()?\S*+)")
# Four or more words with no lower case, before a capitalized one
_RUN_IN_HEADLINE = re.compile(r"\s*+(?:[^a-z\s]++(?<!,)\s++){4,40}+(?=[A-Z][a-z])")
# A line is short if it would fill less than this share of the longest near it with one more word.
_SHORT_LINE = 0.75
_NEAR = 3
# The most characters of a line's markup that count towards the margin
_MAX_MARKS = 20
# The most characters of markup that count before a block's first word
_MAX_MARGIN = 200


class _Line(NamedTuple):
    """A line that is not blank.

    Attributes:
        start: The offset of its first word.
        indent: Its indentation.
        text: Its words.
        width: Its length as it was typed, with its markup.
        next_word: The length of the next line's first word, likewise.
    """

    start: int
    indent: int
    text: str
    width: int
    next_word: int

    def reaches(self, width: float) -> bool:
        """Return whether the next word would not have fitted on a line of that width."""
        return self.width + 1 + self.next_word > width


def is_in_capitals(text: str) -> bool:
    """Return whether a text has two words or more, and nearly all its letters are capitals."""
    if 5 * sum(map(str.islower, text[: len(text) // 3])) >= len(text):
        return False  # This is quicker, and settles most texts.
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


def layout_breaks(edited: EditedText, original: str) -> Iterator[Edit]:
    """End a paragraph after each headline, and before each indented one.

    Any other line break is taken for a wrap, since a parser can split a text but not join two.
    """
    last_block = ""
    for block in _BLOCK.finditer(edited.text):
        lines = _lines(edited, original, block) if "\n" in block[0] else []
        has_headline = bool(lines) and "\n" not in last_block and is_in_capitals(last_block)
        breaks, last_block = set(_breaks(lines, has_headline)), block[0]
        run_in = _RUN_IN_HEADLINE.match(edited.text, *block.span())
        if (
            run_in
            and is_in_capitals(run_in[0])
            and min(breaks, default=block.end()) >= run_in.end()
        ):
            breaks.add(run_in.end())
        yield from ((at, at, BREAK) for at in sorted(breaks))


def _lines(edited: EditedText, original: str, block: re.Match[str]) -> list[_Line]:
    found = list(_LINE.finditer(edited.text, *block.span()))
    lasts = [min(line.end(), len(edited.text) - 1) for line in found]
    feeds, _ = edited.to_original(lasts, [last + 1 for last in lasts])
    lines, done = [], int(edited.to_original([block.start()], [block.end()])[0][0])
    done = max(done - _MAX_MARGIN, 0)
    for number, (line, feed) in enumerate(zip(found, feeds.tolist(), strict=True), 1):
        width = feed - max(original.rfind("\n", done, feed) + 1, done)
        if original.startswith(("\r", "\n"), feed) and line.end() < len(edited.text):
            next_word = len(_FIRST_WORD.match(original, feed)[1])  # type: ignore[index]
        else:
            following = found[number][2] if number < len(found) else "."
            width, next_word = min(width + 1, len(line[0])), len(following.split(maxsplit=1)[0])
        indent = len(line[1].expandtabs())
        lines.append(_Line(line.start(2), indent, line[2].rstrip(), width, next_word))
        done = feed
    return lines


def _breaks(lines: list[_Line], has_headline: bool) -> Iterator[int]:
    """Yield the offsets of the lines of a block that start something new.

    `has_headline` says that the block before it is a headline in capitals.
    """
    is_list = not any(ends_in_stop(line.text) or _PROSE.search(line.text) for line in lines)
    last_break = 0
    for number in range(1, len(lines)):
        above, below = lines[number - 1 : number + 1]
        before = lines[number - 2] if number > 1 else None
        near = lines[max(number - _NEAR, 0) : number + _NEAR]
        # A single long word, or the address of a link, may stick out of the margin.
        widths = (min(at.width, len(at.text) + _MAX_MARKS) for at in near if " " in at.text)
        width = max(widths, default=0)
        is_full, is_first = above.reaches(width), last_break == number - 1
        is_wrapped = len(near) > 2 and all(line.reaches(width) for line in near[:-1])
        if is_first and is_in_capitals(above.text) and not is_in_capitals(below.text):
            is_break = below.indent > above.indent or not (is_wrapped or _goes_on(above, below))
        elif _starts_paragraph(before, above, below) and not (is_first and is_full and is_wrapped):
            is_break = True
        elif ends_in_stop(above.text) or _goes_on(above, below):
            is_break = False
        elif is_list or is_wrapped:
            is_break = is_list
        else:
            # A dateline that was removed leaves the line below a headline short.
            follows_headline = is_first and (
                is_in_capitals(before.text) if before else has_headline
            )
            starts_sentence = is_first or (before and ends_in_stop(before.text))
            is_short = not follows_headline and not above.reaches(_SHORT_LINE * width)
            # Wrapping a text again leaves the rest of each long line on a short one.
            is_rest = not starts_sentence and before and before.reaches(_SHORT_LINE * width)
            is_break = (
                (is_short and not is_rest)
                or bool((is_short or starts_sentence) and _first_word(below) in OPENERS)
                or (number == 1 and not has_headline and _is_long_title(above))
            )
        if is_break:
            last_break = number
            yield below.start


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


def _starts_paragraph(before: _Line | None, above: _Line, below: _Line) -> bool:
    """Return whether a line is indented as the first of a paragraph, and not as a hanging one."""
    if below.indent <= above.indent or below.text[0].islower():
        return False
    has_margin = before is not None and before.indent >= above.indent
    is_headline = is_in_capitals(above.text)
    return ends_in_stop(above.text) or ((has_margin or is_headline) and not _goes_on(above, below))


def _is_long_title(above: _Line) -> bool:
    """Return whether a line is a title with more words than a name is likely to have."""
    return len(above.text.split()) > 4 and is_title(above.text) and not is_in_capitals(above.text)
