"""Telling from a sentence's letters alone whether it may hold a wanted lemma.

The forms are found by running the pipeline's own lemmatizer backwards, so no list of ours is
needed for irregular ones, or for another language.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from typing import Any

from spacy.attrs import NORM, ORTH  # type: ignore[import-not-found]
from spacy.pipeline import AttributeRuler, EditTreeLemmatizer, Lemmatizer
from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]

from ..diagnostics import logger
from ..syntax.lexicon import Lexicon, PredicateType
from ..syntax.scheme import DependencyScheme
from .base_pipeline import BasePipeline

_LETTERS = re.compile(r"[^\W\d_]+")
_POS_OF = {"v": ("verb", "aux"), "n": ("noun", "propn"), "a": ("adj",), "adv": ("adv",)}
_NO_TREE = 2**32 - 1
_SHORTEST_STEM = 3

# From a lemma and its word class
_Inverse = Callable[[str, str], Iterable[str]]


class WordFilter:
    """`forms` has, for each run of letters, the predicates whose head it may be.

    `others` has the forms of each further word of a predicate, such as "up" in "give up".
    """

    def __init__(
        self,
        forms: Mapping[str, set[PredicateType]],
        others: Mapping[PredicateType, list[set[str]]],
    ) -> None:
        self._forms, self._others = dict(forms), dict(others)

    def predicates_in(self, text: str) -> set[PredicateType]:
        words = set(_LETTERS.findall(text.lower()))
        return {
            predicate
            for word in self._forms.keys() & words
            for predicate in self._forms[word]
            if not any(map(words.isdisjoint, self._others[predicate]))
        }


def word_filter(
    parser: BasePipeline, scheme: DependencyScheme, lexicon: Lexicon
) -> WordFilter | None:
    """None where the forms cannot be known."""
    nlp, inverses = parser.nlp, _inverses(parser)
    heads = {predicate.lemma for predicate in lexicon.predicates}
    if inverses is None or not isinstance(nlp.tokenizer, Tokenizer) or not all(map(_run_of, heads)):
        logger.info(
            "All of the raw text is parsed, as the forms of this pipeline's lemmas are unknown"
        )
        return None
    # The tokenizer cuts "didn't" into "did" and "n't".
    wholes: dict[str, set[str]] = {}
    for whole, tokens in nlp.tokenizer.rules.items():
        for part in {token.get(key, "") for token in tokens for key in (ORTH, NORM)}:
            wholes.setdefault(part.lower(), set()).add(whole)

    def runs_of(lemma: str, *kinds: str) -> set[str]:
        # "anrufen" may stand as "ruft ... an".
        starts = len(lemma) - _SHORTEST_STEM if scheme.joins_particles and "v" in kinds else 0
        stems = [lemma[start:] for start in range(max(starts, 0) + 1)]
        made = (inverse(stem, kind) for inverse in inverses for stem in stems for kind in kinds)
        own = {*stems, *map(str.lower, chain.from_iterable(made))}
        return set(map(_run_of, own.union(*(wholes.get(form, ()) for form in own))))

    forms: dict[str, set[PredicateType]] = {}
    others = {}
    for predicate in lexicon.predicates:
        for form in runs_of(predicate.lemma, predicate.word_class):
            forms.setdefault(form, set()).add(predicate)
        further = (*predicate.before, *predicate.after, *predicate.particles)
        others[predicate] = [runs_of(its, *_POS_OF) for its in further if its.isalpha()]
    return WordFilter(forms, others)


def _run_of(form: str) -> str:
    return max(_LETTERS.findall(form.lower()), key=len, default="")


def _inverses(parser: BasePipeline) -> list[_Inverse] | None:
    inverses = []
    for name in parser.names:
        pipe = parser.nlp.get_pipe(name)
        if isinstance(pipe, AttributeRuler):
            inverses.append(_of_ruler(pipe))
        elif isinstance(pipe, EditTreeLemmatizer):
            inverses.append(_of_edit_trees(pipe))
        elif isinstance(pipe, Lemmatizer) and _has_plain_rules(pipe):
            inverses.append(_of_rules(pipe))
        elif "token.lemma" in parser.nlp.get_pipe_meta(name).assigns:
            return None
    return inverses


def _has_plain_rules(pipe: Lemmatizer) -> bool:
    return pipe.mode == "rule" and type(pipe).rule_lemmatize is Lemmatizer.rule_lemmatize


def _of_rules(pipe: Lemmatizer) -> _Inverse:
    rules, exceptions = (pipe.lookups.get_table(name, {}) for name in ("lemma_rules", "lemma_exc"))

    @cache
    def irregular(pos: str) -> dict[str, list[str]]:
        forms: dict[str, list[str]] = {}
        for form, lemmas in exceptions.get(pos, {}).items():
            for lemma in lemmas:
                forms.setdefault(lemma.lower(), []).append(form)
        return forms

    def inverse(lemma: str, word_class: str) -> Iterator[str]:
        for pos in _POS_OF.get(word_class, ("punct",)):
            yield from irregular(pos).get(lemma, ())
            for ending, plain in rules.get(pos, ()):
                if lemma.endswith(plain):
                    yield lemma[: len(lemma) - len(plain)] + ending

    return inverse


def _of_ruler(pipe: AttributeRuler) -> _Inverse:
    forms: dict[str, list[str]] = {}
    rules: Any = pipe.patterns
    for rule in rules:
        tokens = (token for pattern in rule["patterns"] for token in pattern)
        for value in (its.get(key) for its in tokens for key in ("LOWER", "ORTH", "TEXT", "NORM")):
            words = value.get("IN", ()) if isinstance(value, dict) else [value] if value else ()
            forms.setdefault(str(rule["attrs"].get("LEMMA", "")).lower(), []).extend(words)
    return lambda lemma, _: forms.get(lemma, ())


def _of_edit_trees(pipe: Any) -> _Inverse:
    """An edit tree keeps the middle of a word, and has a tree for each end, of a fixed length."""
    strings, tree_at = pipe.vocab.strings, cache(pipe.trees.__getitem__)

    @cache
    def made(number: int, given: int) -> int:
        """The length of what a tree makes of so many letters."""
        if number == _NO_TREE:
            return 0
        if "subst" in (tree := tree_at(number)):
            return len(strings[tree["subst"]])
        ends = [(tree[f"{end}_tree"], tree[f"{end}_len"]) for end in ("prefix", "suffix")]
        return given + sum(made(*end) - end[1] for end in ends)

    def source(number: int, lemma: str) -> str | None:
        if number == _NO_TREE:
            return ""
        if "subst" in (tree := tree_at(number)):
            return strings[tree["orig"]] if strings[tree["subst"]].lower() == lemma else None
        start = made(tree["prefix_tree"], tree["prefix_len"])
        end = len(lemma) - made(tree["suffix_tree"], tree["suffix_len"])
        prefix = source(tree["prefix_tree"], lemma[:start]) if start <= end else None
        suffix = None if prefix is None else source(tree["suffix_tree"], lemma[end:])
        return None if suffix is None else f"{prefix}{lemma[start:end]}{suffix}"

    return lambda lemma, _: filter(None, (source(number, lemma) for number in pipe.labels))
