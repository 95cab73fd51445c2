"""Short ways to write annotations and run things. All sentences and labels are model-written."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from lxml import html
from spacy.lang.xx import MultiLanguage
from spacy.tokens import Doc
from spacy.vocab import create_vocab
from typer.testing import CliRunner

from spacy_semisrl import Frame, Role
from spacy_semisrl.cli.app import app
from spacy_semisrl.events.annotation import with_status_and_referents
from spacy_semisrl.formats.docbin import with_tree
from spacy_semisrl.formats.roles import format_record, parse_line
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree
from spacy_semisrl.util.diagnostics import Diagnostics

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "deals"

SEEDS = [
    "[Lee](Agent) [punched](@Cause_harm) [John](Victim) [in the eye](Body_part).",
    "[The boy](Victim) was [punched](@Cause_harm) [by a stranger](Agent).",
    "[Lee](Agent) [beat](@Cause_harm) [John](Victim) [up](@Cause_harm).",
    "[Google](Buyer) [acquired](@Acquisition) [a small company](Goods).",
    "[The bank](Buyer) [acquired](@Acquisition) [the firm](Goods) [for $5 million](Price).",
    "She [acquired](@-) a taste for wine.",
]


ODD_TEXTS = [
    "It is a sale.",
    "Who bought the old boat?",
    "The acquisition of a cart by my uncle.",
    "Teh farmr bought teh pinao frm Ann",
    "THE MUSEUM SOLD TWO TABLES",
    "well uh we we sold the the um we sold it to to a stranger i think",
    "sold",
    "  😀 Ann\n\nbought  (a “lamp”) \t",
    "",
    " ",
]

needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def shown_in_browser(path):
    """The page once it has loaded. Its body's data-widths says which images are drawn."""
    probe = "document.body.dataset.widths = [...document.images].map(i => i.naturalWidth > 100)"
    with path.open("a") as page:
        page.write(f"<script>onload = () => {{ {probe} }}</script>")
    # Chromium refuses to start as root with its sandbox.
    options = [
        "--headless",
        f"--user-data-dir={path.parent}",
        *["--no-sandbox"] * (not os.getuid()),
    ]
    command = ["chromium", *options, "--dump-dom", path.as_uri()]
    return html.fromstring(subprocess.run(command, capture_output=True, check=True).stdout)


def records(*lines):
    diagnostics = Diagnostics()
    found = [parse_line(line, f"seeds.roles:{at}", diagnostics) for at, line in enumerate(lines, 1)]
    diagnostics.report()
    return found


def marked(record):
    """A record as lines of .roles."""
    return format_record(record, Diagnostics())


def check_frames(doc):
    """Targets are words of their lemmas, scores are probabilities, and no two roles overlap."""
    for frame in doc._.frames:
        assert frame.lemma.split()[0] == frame.target.root.lemma_.lower() and 0 < frame.score <= 1
        words = [token.i for role in frame.roles for span in role.spans for token in span]
        assert len(words) == len(set(words))
        for role in frame.roles:
            assert role.span.text.strip() and role.head in role.span and 0 < role.score <= 1


def summary(doc):
    return [
        (frame.name, [(role.name, role.span.text) for role in frame.roles])
        for frame in doc._.frames
    ]


def tree_doc(description, vocab=None):
    """A Doc from "word/lemma/POS/head/label[/features] ...", with heads counted from 0."""
    rows = [[*word.split("/"), ""][:6] for word in description.split()]
    words, lemmas, pos, heads, deps, morphs = map(list, zip(*rows, strict=True))
    return Doc(
        create_vocab("xx", MultiLanguage.Defaults) if vocab is None else vocab,
        words=words,
        spaces=[True] * (len(words) - 1) + [False],
        lemmas=lemmas,
        pos=pos,
        heads=list(map(int, heads)),
        deps=deps,
        morphs=morphs,
    )


def on_tree(line, description):
    return with_tree(records(line)[0], tree_doc(description))


def conllu_docs(path, vocab):
    """Each sentence of a CoNLL-U file, after its rows."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n")]
        rows = [row for row in rows if row[0].isdecimal()]
        doc = Doc(
            vocab,
            words=[row[1] for row in rows],
            lemmas=[row[2] for row in rows],
            pos=[row[3] for row in rows],
            morphs=[row[5] for row in rows],
            heads=[int(row[6]) - 1 if row[6] != "0" else at for at, row in enumerate(rows)],
            deps=[row[7] for row in rows],
        )
        yield rows, doc


def annotated_at_star(nlp, text, scheme="english"):
    """A frame with its status, whose target and only role are the word after the * in a text."""
    doc, at = nlp(text.replace("*", "")), text.index("*")
    word = (doc.char_span(at, at + 1, alignment_mode="expand"),)
    tree = DependencyTree(doc, choose_scheme(scheme, (), "") if isinstance(scheme, str) else scheme)
    return with_status_and_referents(tree, [Frame("Event", word, (Role("Self", word),))])[0]


def disputed_records():
    """A teacher's records, of which the last has its two roles swapped."""
    buyers, goods = ["Ann", "Bob", "Carl", "Dora", "Emma", "Fred"], ["boat", "car"]
    lines = [f"[{b}](Buyer) [bought](@Buy) [a {g}](Goods)." for b in buyers for g in goods]
    found = records(*lines, "It rained.", "[Ivy](Goods) [bought](@Buy) [a hat](Buyer).")
    for record in found:
        record.complete, record.details = True, {"teacher": "some model"}
    return found
