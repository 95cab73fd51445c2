"""Removing HTML's tags and comments, and the elements that a browser does not show.

An HTML parser would not do: it gives no offsets, and takes `<NVL>` or `a <b and c> d` for tags.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from html import unescape
from itertools import compress, groupby, pairwise, starmap
from typing import NamedTuple

from .edits import BREAK, Edit
from .hyphens import HYPHENS
from .tables import rows_of_figures

# Elements that hold one paragraph, in which even a blank line is a space
_PARAGRAPHS = set("p h1 h2 h3 h4 h5 h6 li dt dd td th title caption figcaption".split())  # noqa: SIM905
_BLOCKS = _PARAGRAPHS.union(
    """address article aside blockquote body button center details dialog div dl fieldset figure
    footer form head header hgroup hr html legend main menu nav ol option pre section select
    summary table tbody textarea tfoot thead tr ul""".split()  # noqa: SIM905
)
_INLINE = set(
    """a abbr b bdi bdo big br cite code col colgroup data del dfn em font i img input ins kbd
    label link mark meta nobr q s samp small source span strike strong sub sup time tt u var wbr
    """.split()  # noqa: SIM905
)
_HIDDEN = {"script", "style", "template", "noscript", "svg", "iframe", "nav", "rt", "rp"}
_KNOWN = _BLOCKS | _INLINE | _HIDDEN

_MAX_ATTRIBUTES = 100
_ATTRIBUTE = r"""(?:\s++|(?<=["']))[^\s=<>"'/]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']*+))?"""
_MARKUP = re.compile(
    rf"<(?P<closes>/)?(?P<name>[A-Za-z][\w:-]*+)(?P<attributes>(?:{_ATTRIBUTE}){{0,{_MAX_ATTRIBUTES}}}+)"
    r"(?:\s*+(?P<empty>/)?|(?P<broken>[^<>]++))>|(?P<comment><!--)|<!\[CDATA\[|\]\]>|<[!?][A-Za-z\[][^<>]*+>"
)
_END = re.compile(r"</([A-Za-z][\w:-]*+)\s*+>|-->")
# What a <sup> holds if it is the mark of a footnote, and what stands before an exponent
_NOTE = re.compile(r"(?:[^\w+\u2212]|\d|note|citation needed|&#?\w+;|(?<!\w)[a-z](?!\w))*+")
_MARK_LINK = re.compile(r"""(?i)(?<=[\w.,])<a\s[^>]*?href=["']?#""")
_UNSHOWN = re.compile(r"(?i)<span\s[^>]*?display:\s?none")
_TAG = re.compile(r"<[^<>]*+>")
_MAX_NOTE = _MAX_ROW = 1000
BASE_OF_POWER = re.compile(r"(?:\b(?:[^\W_]|[kcmdnµμ]m|ft|yd|mi|10)|\dm|⁻)\Z")
_EXPONENT = re.compile(r"(?<=\d)<sup>[-\u2212]?\d", re.IGNORECASE)
_ODD_SPACE = re.compile(r"\s{2,}|[\t\n]")


class _Tag(NamedTuple):
    """A tag, or with no name a stretch that is not shown."""

    start: int
    end: int
    name: str = ""
    closes: bool = False


def html_markup(text: str) -> Iterator[Edit]:
    """Remove the markup, end a paragraph at each block, and treat space as a browser does."""
    tags = list(_without_figures(text, list(_tags(text))))
    following = _following_blocks(tags)
    block, done = None, 0
    for tag, next_block in zip(tags, following, strict=True):
        yield from _spaces(text, done, tag.start, block, next_block)
        done = tag.end
        if tag.name in _BLOCKS:
            block = tag
            yield tag.start, tag.end, BREAK
        elif tag.name == "br":
            # The line feed that usually follows would make a blank line of it.
            done += text.startswith("\n", done)
            # A row of a Markdown table must stay on its line.
            line = text[max(tag.start - _MAX_ROW, 0) : tag.start].rpartition("\n")[2]
            yield tag.start, done, " " if line.startswith("|") and done == tag.end else "\n"
        elif tag.name == "a" and text.startswith(("</a><a", "</A><A"), tag.start):
            yield tag.start, tag.end, " "  # Only a style sheet keeps these links apart.
        else:
            yield tag.start, tag.end, "^" if _EXPONENT.match(text, tag.start) else ""


def _without_figures(text: str, tags: list[_Tag]) -> Iterator[_Tag]:
    """Yield the tags, but a single one for each row that has only labels and figures."""

    def cells_in(first: int, last: int) -> list[str]:
        cells: list[list[str]] = [[]]
        for tag, following in pairwise(tags[first : last + 1]):
            if tag.name in ("td", "th"):
                cells.append([])
            cells[-1].append(text[tag.end : following.start])
        return [unescape("".join(cell)) for cell in cells]

    bounds = pairwise(number for number, tag in enumerate(tags) if tag.name in ("tr", "table"))
    done = 0
    for is_table, group in groupby(bounds, lambda row: tags[row[0]].name == "tr"):
        rows = list(group) if is_table else []
        for first, last in compress(rows, rows_of_figures(list(starmap(cells_in, rows)))):
            yield from tags[done:first]
            yield tags[first]._replace(end=tags[last].start)
            done = last
    yield from tags[done:]


def _following_blocks(tags: list[_Tag]) -> list[_Tag | None]:
    """Return for each tag the first tag of a block from there on."""
    found: list[_Tag | None] = [None]
    for tag in reversed(tags):
        found.append(tag if tag.name in _BLOCKS else found[-1])
    return found[:0:-1]


def _spaces(
    text: str, start: int, end: int, before: _Tag | None, after: _Tag | None
) -> Iterator[Edit]:
    """Make one blank of the space in a stretch, if the block tags around it show it to be HTML."""
    if not before or not after or (before.closes and not after.closes):
        return
    if before.name == "pre" and not before.closes:
        return
    # Markdown's paragraphs often stand in a <div>.
    is_paragraph = before.name in _PARAGRAPHS and not before.closes
    for space in _ODD_SPACE.finditer(text, start, end):
        if is_paragraph or space[0].count("\n") < 2:
            # A line's end after a hyphen may be inside a word.
            is_divided = "\n" in space[0] and text.endswith(tuple(HYPHENS), 0, space.start())
            yield *space.span(), "\n" if is_divided else " "


def _tags(text: str) -> Iterator[_Tag]:
    """Yield the tags. What is never closed hides nothing, so that no text is lost."""
    ends: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for end in _END.finditer(text):
        ends[(end[1] or "").lower()].append(end.span())
    closed = set(ends) - {""}

    def closing(name: str, after: int) -> tuple[int, int] | None:
        number = bisect_left(ends[name], (after, 0))
        return ends[name][number] if number < len(ends[name]) else None

    done = 0
    while found := _MARKUP.search(text, done):
        start, done = found.span()
        name = (found["name"] or "").lower()
        if name and not _is_tag(found, name, closed):
            continue
        is_hidden = name in _HIDDEN or found["comment"] or _UNSHOWN.match(found[0])
        may_hide = is_hidden or name == "sup" or _MARK_LINK.match(text, start, done)
        is_open = may_hide and not found["closes"] and not found["empty"]
        until = closing(name, done) if is_open else None
        if until and (is_hidden or _is_note(text, start, done, until[0])):
            name, done = name if name in _BLOCKS else "", until[1]
        yield _Tag(start, done, name, bool(found["closes"]))


def _is_tag(found: re.Match[str], name: str, closed: set[str]) -> bool:
    """Return whether something in angle brackets is a tag, and not a ticker, a name or a sum."""
    if found["broken"]:
        return name in _KNOWN and "=" in found["attributes"]
    if found["closes"] or found["empty"] or "=" in found["attributes"] or name in closed:
        return True
    if found["attributes"] or name not in _KNOWN:
        return False
    follows_word = found.string[max(found.start() - 1, 0) : found.start()].isspace()
    return found["name"].islower() or not follows_word or bool(closed)


def _is_note(text: str, start: int, content_start: int, content_end: int) -> bool:
    """Return whether a <sup> is the mark of a footnote, and not an exponent or the "th" of 4th."""
    if content_end - content_start > _MAX_NOTE:
        return False
    content = _TAG.sub("", text[content_start:content_end])
    is_power = BASE_OF_POWER.search(text, max(start - 3, 0), start)
    after = content_end + len("</sup>")
    is_isotope = not text[start - 1 : start].strip(" (") and text[after : after + 1].isupper()
    return bool(_NOTE.fullmatch(content)) and ("[" in content or not (is_power or is_isotope))
