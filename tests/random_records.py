"""Random records, and damage to files."""

from hypothesis import strategies as st

from spacy_semisrl import FrameAnnotation, Record, RoleAnnotation

WORDS = [
    "Ann",
    "hit",
    "😀",
    "Zoë",
    "e\u0301",
    "日本",
    "_",
    "*",
    "a|b",
    "[1]",
    "#",
    "\\t",
    "->",
    ";",
    "1",
]
FRAMES = ["Buy", "buy.01", "buy_01", "Sale 2", "Kauf-ö", "[x]|y;z", "Unnamed", None, "?"]
ROLES = ["A", "A2", "ARG0", "ARG1", "R-ARG0", "Größe", "a b", "x_*"]


@st.composite
def random_records(draw, *, on_heads=False):
    """With `on_heads`, one sentence with a tree, whose every piece is one word."""
    words = draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=8))
    gaps = [
        draw(st.sampled_from([" "] if on_heads else [" ", " ", "\n", "\n\n", "  "])) for _ in words
    ]
    text, offsets = "", []
    for word, gap in zip(words, gaps, strict=True):
        offsets.append((len(text), len(text) + len(word)))
        text += word + gap
    places = st.sampled_from(range(len(words)))

    def pieces():
        starts = sorted(draw(st.sets(places, min_size=1, max_size=2)))
        if on_heads or starts[1:]:
            # Pieces with only a line break between them are one, in brat.
            apart = [at for at in starts if on_heads or at - 1 not in starts]
            return [offsets[at] for at in apart]
        return [(offsets[starts[0]][0], offsets[max(starts[0], draw(places))][1])]

    frames = []
    for at in sorted(draw(st.sets(places, max_size=3))):
        name = draw(st.sampled_from(FRAMES))
        names = draw(st.lists(st.sampled_from(ROLES), max_size=3, unique=on_heads))
        roles = [RoleAnnotation(role, pieces()) for role in names]
        frames.append(FrameAnnotation(name, [offsets[at]], None if name in (None, "?") else roles))
    tree = {
        "words": words,
        "heads": [draw(st.integers(0, max(0, at - 1))) for at in range(len(words))],
        "deps": ["root", *["dep"] * (len(words) - 1)],
    }
    return Record(text.rstrip(), frames, details={"tree": tree} if on_heads else {})


def content(record):
    """What every format with roles holds."""
    return record.text, [
        (
            frame.frame,
            frame.target,
            frame.roles and sorted((role.role, role.spans) for role in frame.roles),
        )
        for frame in record.frames
    ]


@st.composite
def damaged(draw, data):
    """The bytes with a few cut out, doubled, replaced or put in."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        end = start + draw(st.sampled_from([0, 1, 1, 2, 9, 60, len(data)]))
        odd = [
            b"\t",
            b"\n",
            b"_",
            b"0",
            b"9" * 30,
            b"-",
            b"|",
            b";",
            b"[",
            b"\\",
            b"\xff",
            b"\0",
            b"Y",
        ]
        odd += [b'"', b"(", b":", b" ", "²".encode(), b"", data[start:end] * 2]
        data = data[:start] + draw(st.sampled_from(odd)) + data[end:]
    return data
