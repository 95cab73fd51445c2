"""How often a referent is right, and how often one is given, on GUM's coreference.

    python benchmarks/referents.py GUM [train|dev|test|test2]

GUM is a checkout of amir-zeldes/gum. docs/results.md has the figures.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import Doc, Span

from spacy_semisrl import Record
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.events.agreement import Agreement
from spacy_semisrl.events.referents import ReferentFinder
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree

from event_corpora import CoreferenceDocument, gum


class Outcome(NamedTuple):
    kind: str
    word: int
    has_antecedent: bool
    referent: Span | None
    is_right: bool


def outcomes(document: CoreferenceDocument, doc: Doc) -> Iterator[Outcome]:
    """Ask for the referent of each word. It is right if its head heads a mention of that entity."""
    tree = DependencyTree(doc, choose_scheme("english", (), "en"))
    words = tree.scheme.event_words("en").referents
    finder, agreement = ReferentFinder(tree, words), Agreement(tree, words)
    entities, first = defaultdict(set), {}
    for word, entity in document.heads:
        head = doc.char_span(*word, alignment_mode="expand")[0].i
        entities[head].add(entity)
        first.setdefault(entity, head)
    for word in range(len(doc)):
        referent = finder.referent(word)
        if pronoun := agreement.pronoun(word):
            kind = "he, she" if pronoun.is_gendered else "it" if pronoun.is_neuter else "they"
        elif referent or (
            agreement.is_description(word) and tree.lemmas[word] in words.organization_nouns
        ):
            kind = "the company"
        else:
            continue
        has_antecedent = any(first[entity] < word for entity in entities[word])
        named = (entities[head] for head in heads_in(referent, agreement)) if referent else ()
        yield Outcome(kind, word, has_antecedent, referent, any(entities[word] & e for e in named))


def heads_in(span: Span, agreement: Agreement) -> range:
    """Return the words that may be a span's head in GUM, which takes the first word of a name."""
    root = span.root
    return agreement.name_of(root.i) if root.pos_ == "PROPN" else range(root.i, root.i + 1)


def main(base: BasePipeline, folder: Path, part: str = "test") -> None:
    documents = list(gum(folder, part))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    parsed = base.parse(Record(document.text) for document in documents)
    for document, (_, doc) in zip(documents, parsed, strict=True):
        for outcome in outcomes(document, doc):
            for group in "all", outcome.kind, *["news only"] * ("_news_" in document.name):
                counts[group].update(
                    anaphors=outcome.has_antecedent,
                    given=outcome.referent is not None,
                    covered=outcome.has_antecedent and outcome.referent is not None,
                    right=outcome.is_right,
                )
    print(f"{len(documents)} documents  anaphors  given  right, %  coverage, %")
    for group, count in sorted(counts.items()):
        right = 100 * count["right"] / max(count["given"], 1)
        coverage = 100 * count["covered"] / max(count["anaphors"], 1)
        print(f"{group:14}{count['anaphors']:8}{count['given']:7}{right:10.1f}{coverage:13.1f}")


if __name__ == "__main__":
    main(BasePipeline(spacy.load("en_core_web_md")), Path(sys.argv[1]), *sys.argv[2:])
