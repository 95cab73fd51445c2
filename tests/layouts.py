"""Laying out a clean paragraph as real files do, with a seeded choice of where and how."""

import html
import re
import textwrap

WORD = re.compile(r"(?<![^\s])[A-Za-z]{2,}(?=[\s,.]|$)(?!\.\S)")
LONG_WORD = re.compile(r"(?<!\S)[a-z]{7,}(?=[\s,.])")
JOINT = re.compile(r"(?<=[a-z0-9]{2}[.!?]) (?=[A-Z][a-z])")
HYPHENS = "-\xad\u2010\u2011\xac"


def wrapped(text, random, **settings):
    return textwrap.fill(text, random.randint(20, 120), break_long_words=False, **settings)


def marked(text, random, *patterns):
    """Enclose about one word in six, now and then with the next one, in one of the patterns."""
    words, parts, done = list(WORD.finditer(text)), [], 0
    for word, following in zip(words, [*words[1:], None], strict=False):
        if word.start() >= done and random.random() < 1 / 6:
            is_pair = following and following.start() == word.end() + 1 and random.random() < 0.5
            end = following.end() if is_pair else word.end()
            parts += text[done : word.start()], random.choice(patterns) % text[word.start() : end]
            done = end
    return "".join(parts) + text[done:]


def wrapping(text, random):
    indent = random.choice(["", "", "  ", "\t"])
    lines = wrapped(text, random, initial_indent=indent, subsequent_indent=indent)
    return lines.replace("\n", random.choice(["\n", "\r\n", " \n"])) + "\n"


def markdown(text, random):
    links = "[%s](https://news.example/a_(b)?c=1)", '[%s](/a "A title")', "[%s][source]"
    text = marked(text, random, "**%s**", "*%s*", "_%s_", "__%s__", "***%s***", "`%s`", *links)
    start = random.choice(["", "## Notes\n", "Notes\n=====\n", "- ", "1. ", "![A chart](c.png) "])
    text = wrapped(start + text, random) if "\n" not in start else start + wrapped(text, random)
    return text + "\n\n[source]: https://news.example/source\n"


def web_page(text, random):
    link = '<a href="/a?b=1&amp;c=2" title="Next >">%s</a>'
    inline = "<b>%s</b>", "<EM>%s</EM>", "<span class=x>%s</span>", "%s<!-- it was sold -->", link
    text = marked(html.escape(text), random, *inline)
    text = re.sub(" ", lambda _: random.choice([" "] * 20 + ["\n    ", "&nbsp;"]), text)
    text = re.sub(r"(<[^<]*?)&nbsp;(?=[^<]*>)", r"\1 ", text)
    tag = random.choice(["p", "li", "div", "td", "blockquote"])
    return (
        "<!DOCTYPE html><html><head><style>p > b { color: red }</style>\n"
        '<script>if (a < b) alert("<p>Acme sold it.</p>")</script></head>\n'
        f"<body><h2>Notes</h2><{tag}>{text}</{tag}><div>Home</div></body></html>"
    )


def quoted_mail(text, random):
    mark = random.choice(["> ", ">", "> > ", ">> ", ">>> "])
    lines = wrapped(text, random, initial_indent=mark, subsequent_indent=mark)
    return f"Ann wrote:\n{lines}\nThanks\n".replace("\n", random.choice(["\n", "\r\n"]))


def footnotes(text, random):
    marks = (
        "[12]",
        "[3][4]",
        "[1, 2]",
        "[^7]",
        "[citation needed]",
        "²",
        "¹⁴",
        "<sup>5</sup>",
        " [9]",
    )
    return re.sub(r"(?<=[a-z]{3}[.,])(?= |$)", lambda _: random.choice(marks), text)


def missing_spaces(text, random):
    return JOINT.sub("", text)


def apostrophes(text, random):
    return re.sub(r"(?<=[a-z])['\u2019](?=[a-z])", random.choice("\xb4`\u02bc\u2018\u2032"), text)


def full_width(text, random):
    text = re.sub(r"(?<=[a-z]), (?=\w)", "\uff0c", text)
    text = re.sub(r"(?<=\w) \((\w[^()]*\w)\) (?=\w)", "\uff08\\1\uff09", text)
    return re.sub(r"(?<=[a-z]{3})\.(?: (?=\w)|$)", "。", text)


def hyphenation(text, random):
    def divided(word):
        at = random.randint(2, len(word[0]) - 3)
        return f"{word[0][:at]}{random.choice(HYPHENS)}\n{word[0][at:]}"

    return LONG_WORD.sub(lambda word: divided(word) if random.random() < 0.3 else word[0], text)


def page_break(text, random):
    lines = wrapped(text, random).split("\n")
    at = random.randint(1, max(len(lines) - 1, 1))
    between = ["\n\f", "\n\n\f", "\n\n12\n\f", "\n\n- 7 -\n\n", "\n\nPage 3 of 9\n\f"]
    between += ["\n\n12\n\n\fAnnual Report 2019\n\n", "\n\f14    NOTES ON THE YEAR\n\n"]
    # A blank line at the end of a sentence would end the paragraph.
    if at == len(lines) or re.search(r"[.!?]\W*$", lines[at - 1]):
        between = ["\n\f"]
    return "\n".join(lines[:at]) + random.choice(between) + "\n".join(lines[at:])


def table(text, random):
    rows = [("Date", "News", "Source"), ("3 May", text, "Courier"), ("9 May", "None", "Herald")]
    row, first = random.choice(
        [
            ("| %s | %s | %s |", "|---|:--|--:|\n"),
            ("%s\t%s\t%s", ""),
            (f"%-8s%-{len(text) + 3}s%s", ""),
            ("<tr><td>%s</td><td>%s</td><td>%s</td></tr>", ""),
        ]
    )
    return f"{row % rows[0]}\n{first}{row % rows[1]}\n{row % rows[2]}\n"


LAYOUTS = [
    *(wrapping, markdown, web_page, quoted_mail, footnotes, missing_spaces, apostrophes),
    *(full_width, hyphenation, page_break, table),
]
# For texts that no file would have
PIECES = [
    *" \n\r\t\f*_`[]()<>|#-.!\\&\xad\u200b\ufb01\uff08²1",
    *("  ", "\n\n", "<p>", "</p>", "<tr>", "<td>", "<br>", "<sup>", "</sup>", "<!--", "-->"),
    *("&amp;", "&#10;", "```", "](", "]: /a", "- ", "> ", "From: ", "The", "ACME BUYS ", "word"),
]
