"""Spelling words and signs as a parser expects them."""

import html
import re
import unicodedata
from collections.abc import Iterator

from .edits import Edit, replacing

_ENTITY = re.compile(
    r"&(?:amp;)*(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});|&nbsp"
)
# Control codes, the soft hyphen, zero-width spaces, marks of direction and the byte order mark
_INVISIBLE = r"\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_LOOK_ALIKE = re.compile(
    r"[\ufb00-\ufb06\u2010\u2011]"
    r"|[\xb4\u02bc\u02b9\u2018\u201b\u2032\uff07\x92](?<=[^\W\d_].)(?:(?=[^\W\d_])|(?<=s.)(?=\s))"
    r"|[`\xb4\u02bb-\u02bd\u02c8\u02ca\u055a\u1fbf\u2032\u2035\ua78c](?<=\w.)(?=(?i:[stdm]|ll|re|ve)\b)"
    r"|`(?<=\b[OD]`)(?=[A-Z])|`(?<=s`)(?=\s)"
)
_FULL_WIDTH = re.compile(r"[\uff01-\uff5e\uffe0-\uffe6。、]")
_LATIN, _EAST_ASIAN = (
    re.compile("[A-Za-z\uff21-\uff3a\uff41-\uff5a]"),
    re.compile("[\u3040-\u9fff]"),
)
# How many characters on each side say in which script a sign stands
_CONTEXT = 40

line_ends = replacing(r"\r\n?|[\v\x85\u2028]", "\n")
# A soft hyphen at a line's end shows that a word goes on. After letters of other scripts, and in
# emoji, the zero-width joiner and non-joiner are part of the word.
invisible_characters = replacing(
    rf"\x1b\[[\d;]*+m|[{_INVISIBLE}](?!(?<=[\xad\x02])[ \t]*+[\n\f])"
    r"|[\u200c\u200d](?<![^\x00-\u024f\u2010-\u2027].)[\u200c\u200d]*",
    "",
)
remaining_soft_hyphens = replacing(r"[\xad\x02]", "")


def entities(text: str) -> Iterator[Edit]:
    """Decode HTML's entities, also those that were encoded twice."""
    for found in _ENTITY.finditer(text):
        character = html.unescape(re.sub(r"^&(amp;)+(?=.)", "&", found[0]))
        if len(character) <= 1:
            yield *found.span(), character


def look_alikes(text: str) -> Iterator[Edit]:
    """Replace ligatures, other hyphens than ASCII's, and accents that stand for an apostrophe."""
    for found in _LOOK_ALIKE.finditer(text):
        if found[0] >= "\ufb00" and found[0] != "\uff07":
            yield *found.span(), unicodedata.normalize("NFKC", found[0])
        else:
            yield *found.span(), "-" if found[0] in "\u2010\u2011" else "'"


def full_width_signs(text: str) -> Iterator[Edit]:
    """Replace them in text of Latin letters, and add the space that is part of their shape."""
    for found in _FULL_WIDTH.finditer(text):
        start, end = found.span()
        near = text[max(start - _CONTEXT, 0) : end + _CONTEXT]
        before, after = text[max(start - 1, 0) : start], text[end : end + 1]
        is_enclosed = _EAST_ASIAN.match(before) and _EAST_ASIAN.match(after)
        if is_enclosed or len(_EAST_ASIAN.findall(near)) > len(_LATIN.findall(near)):
            continue
        sign = {"。": ".", "、": ","}.get(found[0]) or unicodedata.normalize("NFKC", found[0])
        # A full stop gets its space later, unless it is inside a name.
        is_in_word = found[0] == "\uff0e" or (before.isdigit() and after.isdigit())
        if sign in "([" and before.strip():
            sign = " " + sign
        elif sign in ".,;:!?)]" and not is_in_word and (after.isalnum() or after in "$“\uff04"):
            sign += " "
        yield start, end, sign
