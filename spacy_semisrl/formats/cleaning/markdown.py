"""Removing Markdown's marks, and those of lists, quoted mail and footnotes.

A mark is known by its neighbours, and not by a parse of the document, since a sentence must read
the same once it is cut out of its text.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from .edits import BREAK, Edit, lines_of, replacing
from .html import BASE_OF_POWER
from .stops import ends_in_stop

# Signs in code and after a backslash are text. Noncharacters stand in for them until the end.
_SIGNS = "\\`*_[]<|#~."
_STAND_INS = {sign: chr(0xFDD0 + number) for number, sign in enumerate(_SIGNS)}
_STAND_IN = re.compile(f"[{''.join(_STAND_INS.values())}]")
_SIGN = re.compile(f"[{re.escape(_SIGNS)}](?!(?<=[.])(?![A-Z]))")

_FENCE = re.compile(r"(?m)^[ \t>]*+(?:```++|~~~++)[ \t]*+([\w+#-]*+)[ \t]*+$")
_PROSE = ("", "text", "txt", "plain", "plaintext", "markdown", "md", "quote")
_CODE = re.compile(
    r"(?<![\w`\\])(``?)(?=[^\s`])((?:[^`\n]|\n(?!\n))++)(?<=\S)\1(?!`)|<code\b[^<>]*+>([^<#]++)(?=</)"
)
# A backslash in a path, such as C:\_old or \\server, escapes nothing.
_ESCAPE = re.compile(
    r"(?P<path>(?:\b[A-Z]:|\\)\\\S*+)|\\(?:[`*_\[\]<>|#~'\"&@]|[.!()$%+-](?![\\.])|(?=\n))"
)

_QUOTING = re.compile(
    r"[ \t]*+(?:(?:>|&gt;)(?!=)[ \t]*?)+(?!>|&gt;|[ \t]+(?:>|&gt;)) ?|\| ?(?=[^|]*$)"
)
_AMOUNT = re.compile(r" ?[$€£]?\d")
# Mail programs wrap lines at this width or more.
_MAIL_WIDTH = 60
_MAIL_HEADER = re.compile(r"[ \t]*+\**(?:From|To|Cc|Bcc|Sent|Date|Subject|Reply-To):\**\s")
_RULE = re.compile(r"[-=*_~+|:\u2014\u2500-\u257f \t]++|-{2,}+ ?\w+ [mM]essage ?-{2,}+\s*+")
_HEADING = re.compile(r"[ \t]*+(?:#{2,6}[ \t]++|={2,6}[ \t]++(?=.*==$)|#[ \t]++(?![a-z]))")
# Bullets, shapes and check marks, and the symbol fonts' bullets in Word's exports
_BULLET, _SPACE = r"[•‣·\u25a0-\u27bf\uf0a7\uf0b7\uf0d8]\ufe0f?", r"(?:[^\S\n]|&nbsp;)"
_ITEM = re.compile(
    rf"[ \t]*+(?:(?P<bullet>{_BULLET}|o(?={_SPACE}{{2}})|\*(?= [^\W\d]))"
    rf"|(?:[-*+\u2013]|(?P<number>\(?(?:\d{{1,3}}[.)]|(?:[a-h]|[ivx]{{1,4}})\)))){_SPACE})"
    rf"{_SPACE}*+(?:(?:\[[ xX]\]|[-*>](?! \d)|##++) ++)*+(?=\S)"
)
_DEFINITION = re.compile(
    r"""(?m)^[ ]{0,3}\[(?:\^[^\[\]\s]++\]:|(?P<label>[^\[\]\n]++)\]:[ \t]*+"""
    r"""<?(?:\w++:|[/#.]|\w++[./])\S++(?:[ \t]++["'(].*+)?$)"""
)

_ADDRESS = r"""\(\s*+(?:[^ ()"]|\([^\s()]*+\))*+(?:\s*+(?:"[^"]*+"|'[^']*+'))?\)"""
_LABEL = r"\[[^\[\]]*+\]"
_LINK = re.compile(
    rf"\[(?P<words>(?:[^\[\]]|{_LABEL})*+)\](?:(?P<address>{_ADDRESS})|(?P<label>{_LABEL}))?"
)
# Links and spans of mail programs, Slack, wikis and pandoc. The group holds the words, if any.
_WRAPPED = re.compile(
    r"<(?<=\w<)(?:https?|mailto):[^\s<>|]++>|<(?:https?:|mailto:|[@#])[^\s<>|]++\|([^<>]++)>"
    r"|<(https?://[^\s<>]++)>|\[(?<!\w\[)\[(?:[^\[\]|]++\|)?([^\W\d][^\[\]|]*+)\]\]"
    r"|(?:\[([^\[\]]++)\])?\{[#.][a-z][^{}\n]*+\}"
)
_NOTE = (
    r"[\^!][^\[\]\s]++|[1-9]\d{0,2}(?:\s?[,;\u2013-]\s?\d{1,3})*+|[a-h*†‡]|(?:[nN]ote|nb)\s\d++"
    r"|edit(?:\ssource)?|update|dead\slink|(?:[a-z]++\s){0,2}wh[a-z]++\?"
    r"|(?:[a-z-]++\s)?(?:[a-z]+tions?|source|page)\sneeded|(?:@[a-z]++_?\d{4}|cid:|image:)[^\[\]]*+"
)
# Wikipedia puts the pages of a source after its mark, and chat models cite in 【4†source】.
_NOTES = re.compile(
    rf"\[(?:{_NOTE})\](?:(?:[,\u2013-]\s?(?=\[\d))?\[(?:{_NOTE})\]|:\u200a?\d[\d\u2013]*+)*+"
    r"|\^(?<=\w\w\^)\[[^\[\]]*+\]|【[\d:]++†[^【】]*+】|(?!⁰)[⁰¹²³⁴-⁹†‡]++(?:[,˒][⁰¹²³⁴-⁹]++)*+(?![⁺⁻])"
)
_FLAT_NOTE = re.compile(r"\.(?<=[a-z]{4}\.)”?([1-9]\d?(?:,\d\d?)*+)(?=\s++[A-Z][a-z])")
_VARIABLE = re.compile(r"(?<![\w'\u2019])[a-zA-Z]\Z")
_DELIMITER = re.compile(r"\*++|_++|~~++|~(?! ?[$€£]?\d)(?<!\(~)|\n[^\S\n]*+\n")

images = replacing(rf"!{_LABEL}(?:{_ADDRESS}|{_LABEL})(?<!\d\])", "")
# The lines that give the addresses of links, and the label before a footnote
link_definitions = replacing(_DEFINITION.pattern, BREAK)


def fenced_code(text: str) -> Iterator[Edit]:
    """End a paragraph at each fence, and remove a block that names a programming language."""
    fences = _FENCE.finditer(text)
    for opening in fences:
        closing = next(fences, None)
        if closing and opening[1].lower() not in _PROSE:
            yield opening.start(), closing.end(), BREAK
        else:
            yield from ((*fence.span(), BREAK) for fence in (opening, closing) if fence)


def inline_code(text: str) -> Iterator[Edit]:
    """Remove the backticks around code, and hide its signs, also in HTML, from the later steps."""
    for code in _CODE.finditer(text):
        start, end = code.span(2 if code[2] else 3)
        yield from [(code.start(), start, "")] if code[2] else ()
        for sign in _SIGN.finditer(text, start, end):
            yield *sign.span(), _STAND_INS[sign[0]]
        yield from [(end, code.end(), "")] if code[2] else ()


def escapes(text: str) -> Iterator[Edit]:
    """Remove the backslash before a sign, and hide the sign from the later steps."""
    for found in _ESCAPE.finditer(text):
        if not found["path"]:
            yield *found.span(), _STAND_INS.get(found[0][1:], found[0][1:])


def hidden_signs(text: str) -> Iterator[Edit]:
    """Bring back the signs that were hidden."""
    for found in _STAND_IN.finditer(text):
        yield *found.span(), _SIGNS[ord(found[0]) - 0xFDD0]


def quoting_marks(text: str) -> Iterator[Edit]:
    """Remove the marks of quoted lines, and end a paragraph where another writer begins."""
    lines = list(lines_of(text))
    marks = [found[0] if (found := _QUOTING.match(line)) else "" for _, line in lines]
    depth_above, above, width_above, follows_rest = 0, "", 0, False
    is_only_mark = sum(map(bool, marks)) == 1
    for number, ((start, line), mark) in enumerate(zip(lines, marks, strict=True)):
        is_alone = sum(map(bool, marks[max(number - 1, 0) : number + 2])) == 1
        if is_alone and (
            "|" in mark or ((above or is_only_mark) and _AMOUNT.match(line, len(mark)))
        ):
            mark = ""  # A line may begin with "> 5 million".
        depth, words = sum(map(mark.count, ">;|")), line[len(mark) :].strip()
        # Mail programs wrap long quoted lines again, and leave marks off the rest.
        is_rest = depth < depth_above and width_above + len(words.partition(" ")[0]) >= _MAIL_WIDTH
        is_wrapped = words[:1].islower() or is_rest or (follows_rest and depth > depth_above)
        goes_on = is_wrapped and not ends_in_stop(above) and not above.endswith(":")
        if depth != depth_above and not goes_on:
            yield start, start + len(mark), BREAK
        elif mark:
            yield start, start + len(mark), ""
        depth_above, above, width_above, follows_rest = depth, words, len(line), is_rest


def block_marks(text: str) -> Iterator[Edit]:
    """Make a paragraph of each heading, item of a list and header of a mail, and remove rules."""
    lines = list(lines_of(text))
    items = [_ITEM.match(line) for _, line in lines]
    numbered = sum(bool(item and item["number"]) for item in items)
    is_only_item = sum(map(bool, items)) == 1
    headers = sum(bool(_MAIL_HEADER.match(line)) for _, line in lines)
    above, is_in_list = "", False
    for number, ((start, line), item) in enumerate(zip(lines, items, strict=True)):
        end, words = start + len(line), line.strip()
        if _RULE.fullmatch(line) and (len(words) > 2 or line == "-- "):
            yield start, end, BREAK
            words = ""
        elif heading := _HEADING.match(line):
            yield start, start + heading.end(), BREAK
            closed = line.rstrip().rstrip("#=")
            is_closed = closed.endswith(" ") and len(closed) > heading.end()
            yield start + len(closed) if is_closed else end, end, BREAK
            words = ""
        elif headers > 1 and (header := _MAIL_HEADER.match(line)):
            yield start, start, BREAK
            if "Subject" in header[0]:
                yield start + header.end(), start + header.end(), BREAK
        elif item and (not item["number"] or numbered > 1 or item["number"].strip("(.)") == "1"):
            # Otherwise a wrapped line begins with a dash or a number.
            first = line[item.end()]
            has_next = ends_in_stop(above) and (
                first.isupper() or any(items[number + 1 : number + 6])
            )
            is_next = any(items[number + 1 : number + 2]) and not first.islower()
            is_minus = is_only_item and first.isdigit() and not item["number"]
            is_first = (not above or above.endswith(":")) and not is_minus
            if item["bullet"] or is_first or is_in_list or has_next or is_next:
                is_in_list = True
                yield start, start + item.end(), BREAK + " " * item.end()
        above, is_in_list = words.rstrip("*_"), is_in_list and bool(words)


def links(text: str) -> Iterator[Edit]:
    """Leave the words of each link."""
    labels = {found["label"].lower() for found in _DEFINITION.finditer(text) if found["label"]}
    done = 0
    while link := _LINK.search(text, done):
        (start, done), words = link.span(), link["words"]
        before = text[max(start - 1, 0) : start]
        is_index = before.isalnum() or before == "]"
        is_note = re.fullmatch(_NOTE, words)
        is_reference = link["label"] or (
            words.lower() in labels and not text.startswith(":", link.end())
        )
        if link["address"] and is_note and not before.isspace():
            yield *link.span(), ""
        elif link["address"] or (is_reference and words and not is_index and not is_note):
            yield start, start + 1, ""
            yield link.end("words"), link.end(), ""
        else:
            done = start + 1  # These brackets are text, and may hold a link.


def other_links(text: str) -> Iterator[Edit]:
    """Leave the words of the links that are not written as Markdown's are."""
    for link in _WRAPPED.finditer(text):
        start, end = link.span(link.lastindex) if link.lastindex else (link.end(), link.end())
        yield link.start(), start, ""
        yield from [(end, link.end(), "")] if end < link.end() else ()


def footnotes(text: str) -> Iterator[Edit]:
    """Remove marks such as [12] and superscripts, but neither an index nor an exponent."""
    for note in _NOTES.finditer(text):
        start, end = note.span()
        before, after = text[max(start - 1, 0) : start], text[end : end + 1]
        if note[0][0] == "[":
            is_inserted_word = note[0] == "[a]" and not before.strip()
            is_index = _VARIABLE.search(text, max(start - 1, 0), start)
            is_text = bool(is_inserted_word or is_index or after.islower())
        else:
            is_power = note[0][0].isdigit() and BASE_OF_POWER.search(text, max(start - 3, 0), start)
            is_text = bool(is_power) or (after.isalpha() and not before.strip(" (\n"))
        if not is_text:
            yield start - (before.isspace() and not after.isalnum() and after != "\n"), end, ""


def flat_footnotes(text: str) -> Iterator[Edit]:
    """Remove the number of a footnote where a PDF's text has it on the line: "in cash.12 The"."""
    return ((*found.span(1), "") for found in _FLAT_NOTE.finditer(text))


def emphasis(text: str) -> Iterator[Edit]:
    """Remove stars, underscores and tildes that enclose words, or that are left of such a pair."""
    # For each sign, the runs that may open a pair, each with whether it stands inside a word
    waiting: dict[str, list[tuple[tuple[int, int], bool]]] = defaultdict(list)
    marks = set()
    for run in _DELIMITER.finditer(text):
        (start, end), sign = run.span(), run[0][0]
        if sign == "\n":
            waiting.clear()
            continue
        before, after = text[max(start - 1, 0) : start] or " ", text[end : end + 1] or " "
        is_inside = before.isalnum() and after.isalnum()
        is_double = len(run[0]) > 1
        # As in 2**3, a*(b + c), and the alleles HLA-B*57 and *2/*4
        is_factor = before.isalnum() and after == "(" and not waiting[sign]
        is_operator = is_factor or (after.isdigit() and (is_inside or before == "/"))
        if len(run[0]) > 4 or is_operator or (is_inside and sign == "_"):
            continue
        can_close = not before.isspace() and (before.isalnum() or not after.isalnum())
        can_open = not after.isspace() and (after.isalnum() or not before.isalnum())
        if can_close and waiting[sign] and (is_double or not (is_inside and waiting[sign][-1][1])):
            marks |= {waiting[sign].pop()[0], run.span()}
        elif can_open and (is_double or after not in "./\\"):
            waiting[sign].append((run.span(), is_inside))
        if can_open != can_close and sign == "*" and _is_stray_mark(text, run):
            marks.add(run.span())
    yield from ((*mark, "") for mark in sorted(marks))


def _is_stray_mark(text: str, run: re.Match[str]) -> bool:
    """Return whether stars at one end of a word are markup even with no partner, unlike *args."""
    before, after = text[max(run.start() - 2, 0) : run.start()], text[run.end() : run.end() + 1]
    if not before[-1:].strip():
        return after.isupper() or (len(run[0]) > 1 and not text.startswith(("kw", "."), run.end()))
    ends_word = len(before.strip()) == 2 and before != "*." and before[-1] not in "/\\"
    return ends_word and not after.isalnum() and (len(run[0]) > 1 or before.strip(".") != before[0])
