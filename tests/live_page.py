"""What the tests of the live page share."""

from spacy_semisrl import read

from browsers import eventually
from support import marked

MARKUP = "<img src=x onerror=document.title='ran'></script>"
NEWS = [
    "Norvale acquired Brightwell for millions.",
    "Kestrel acquired Corvane for cash.",
    "Calder acquired Marlow for shares.",
    "Vantor acquired Halden for nothing.",
    "Acme acquired Bolt for gold.",
    "It rained in Leeds.",
    f"The weather was {MARKUP} fine.",
]


def stored(folder):
    return [line for record in read(folder / "seeds.jsonl") for line in marked(record)]


def saved(tab):
    eventually(lambda: set(tab.texts(".about .saving")) == {"saved"})


def next_words(tab):
    """Return the words of the next sentence, once there is one."""
    eventually(lambda: tab.texts("#rows h2")[:1] == ["Next sentence"])
    return tab.texts("#rows li:first-child .own .word")
