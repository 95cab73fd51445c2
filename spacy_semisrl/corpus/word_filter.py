"""Testing, without parsing, whether a sentence may contain a wanted lemma.

The word forms of a lemma are found by inverting the pipeline's own lemmatizer, so irregular forms
and other languages need no word list.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from typing import Any

from spacy.attrs import NORM, ORTH  # type: ignore[import-not-found]
from spacy.pipeline import AttributeRuler, EditTreeLemmatizer, Lemmatizer
from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]

from ..formats.normalization import NormalizedText
from ..syntax.lexicon import Lexicon, PredicateType
from ..syntax.scheme import DependencyScheme
from ..util.diagnostics import logger
from .base_pipeline import BasePipeline

_LETTERS = re.compile(r"[^\W\d_]+")
_MAY_HIDE_WORDS = re.compile(r"[^ -~\n\r\t]|[&<*`~\[\\]|[-=][ \t\r]*+\n")
_POS_OF = {"v": ("verb", "aux"), "n": ("noun", "propn"), "a": ("adj",), "adv": ("adv",)}
_NO_TREE = 2**32 - 1
_SHORTEST_STEM = 3

# An inverted lemmatizer: takes a lemma and its word class, and returns possible word forms.
_Inverse = Callable[[str, str], Iterable[str]]


def words_in(text: str) -> set[str]:
    """Return the runs of letters in a text, in lower case, also those that its layout hides."""
    # The text as it is has the parts of a compound that normalizing may join at a line's end.
    words = set(_LETTERS.findall(text.lower()))
    if _MAY_HIDE_WORDS.search(text):
        words.update(_LETTERS.findall(NormalizedText.of(text).text.lower()))
    return words


class WordFilter:
    """Finds the predicates that a text may contain, by their word forms.

    `forms` has, for each run of letters, the predicates whose head it may be. `others` has the
    forms of each further word of a predicate, such as "up" in "give up".
    """

    def __init__(
        self,
        forms: Mapping[str, set[PredicateType]],
        others: Mapping[PredicateType, list[set[str]]],
    ) -> None:
        self._forms, self._others = dict(forms), dict(others)

    def predicates_in(self, text: str) -> set[PredicateType]:
        """Return the predicates for which the text has a form of every word."""
        words = words_in(text)
        return {
            predicate
            for word in self._forms.keys() & words
            for predicate in self._forms[word]
            if not any(map(words.isdisjoint, self._others[predicate]))
        }


def word_filter(
    parser: BasePipeline, scheme: DependencyScheme, lexicon: Lexicon
) -> WordFilter | None:
    """Build the filter for a lexicon, or return None if the pipeline's word forms are unknown."""
    nlp, inverses = parser.nlp, _inverses(parser)
    heads = {predicate.lemma for predicate in lexicon.predicates}
    if (
        inverses is None
        or not isinstance(nlp.tokenizer, Tokenizer)
        or not all(map(_longest_letter_run, heads))
    ):
        logger.info(
            "All of the raw text is parsed, as the forms of this pipeline's lemmas are unknown"
        )
        return None
    # The tokenizer cuts "didn't" into "did" and "n't".
    wholes: dict[str, set[str]] = {}
    for whole, tokens in nlp.tokenizer.rules.items():
        for part in {token.get(key, "") for token in tokens for key in (ORTH, NORM)}:
            wholes.setdefault(part.lower(), set()).add(whole)

    def letter_runs_of(lemma: str, *kinds: str) -> set[str]:
        """Return the longest run of letters of each form of a lemma, in these word classes."""
        # "anrufen" may occur as "ruft ... an".
        starts = len(lemma) - _SHORTEST_STEM if scheme.joins_particles and "v" in kinds else 0
        stems = [lemma[start:] for start in range(max(starts, 0) + 1)]
        inflected = (
            inverse(stem, kind) for inverse in inverses for stem in stems for kind in kinds
        )
        lemma_forms = {*stems, *map(str.lower, chain.from_iterable(inflected))}
        return set(
            map(
                _longest_letter_run,
                lemma_forms.union(*(wholes.get(form, ()) for form in lemma_forms)),
            )
        )

    forms: dict[str, set[PredicateType]] = {}
    others = {}
    for predicate in lexicon.predicates:
        for form in letter_runs_of(predicate.lemma, predicate.word_class):
            forms.setdefault(form, set()).add(predicate)
        further = (*predicate.before, *predicate.after, *predicate.particles)
        others[predicate] = [
            letter_runs_of(lemma, *_POS_OF) for lemma in further if lemma.isalpha()
        ]
    return WordFilter(forms, others)


def _longest_letter_run(form: str) -> str:
    """Return the longest run of letters in a word form, in lower case."""
    return max(_LETTERS.findall(form.lower()), key=len, default="")


def _inverses(parser: BasePipeline) -> list[_Inverse] | None:
    """Return the inverse of each component that sets lemmas, or None if one cannot be inverted."""
    inverses = []
    for name in parser.names:
        pipe = parser.nlp.get_pipe(name)
        if isinstance(pipe, AttributeRuler):
            inverses.append(_invert_ruler(pipe))
        elif isinstance(pipe, EditTreeLemmatizer):
            inverses.append(_invert_edit_trees(pipe))
        elif isinstance(pipe, Lemmatizer) and _has_plain_rules(pipe):
            inverses.append(_invert_rules(pipe))
        elif "token.lemma" in parser.nlp.get_pipe_meta(name).assigns:
            return None
    return inverses


def _has_plain_rules(pipe: Lemmatizer) -> bool:
    """Return whether a lemmatizer uses spaCy's generic rule algorithm, with no override."""
    return pipe.mode == "rule" and type(pipe).rule_lemmatize is Lemmatizer.rule_lemmatize


def _invert_rules(pipe: Lemmatizer) -> _Inverse:
    """Invert a rule-based lemmatizer's suffix rules and exceptions."""
    rules, exceptions = (pipe.lookups.get_table(name, {}) for name in ("lemma_rules", "lemma_exc"))

    @cache
    def irregular(pos: str) -> dict[str, list[str]]:
        """Return the exceptional forms of each lemma with this part of speech."""
        forms: dict[str, list[str]] = {}
        for form, lemmas in exceptions.get(pos, {}).items():
            for lemma in lemmas:
                forms.setdefault(lemma.lower(), []).append(form)
        return forms

    def inverse(lemma: str, word_class: str) -> Iterator[str]:
        for pos in _POS_OF.get(word_class, ("punct",)):
            yield from irregular(pos).get(lemma, ())
            for ending, base in rules.get(pos, ()):
                if lemma.endswith(base):
                    yield lemma[: len(lemma) - len(base)] + ending

    return inverse


def _invert_ruler(pipe: AttributeRuler) -> _Inverse:
    """Invert the patterns of an attribute ruler that set a lemma."""
    forms: dict[str, list[str]] = {}
    rules: Any = pipe.patterns
    for rule in rules:
        tokens = (token for pattern in rule["patterns"] for token in pattern)
        for value in (
            token.get(key) for token in tokens for key in ("LOWER", "ORTH", "TEXT", "NORM")
        ):
            words = value.get("IN", ()) if isinstance(value, dict) else [value] if value else ()
            forms.setdefault(str(rule["attrs"].get("LEMMA", "")).lower(), []).extend(words)
    return lambda lemma, _: forms.get(lemma, ())


def _invert_edit_trees(pipe: Any) -> _Inverse:
    """Invert a trainable lemmatizer, by applying each of its edit trees backwards.

    An edit tree keeps the middle of a word, and has a subtree for a prefix and for a suffix, each
    of a fixed length.
    """
    strings, tree_at = pipe.vocab.strings, cache(pipe.trees.__getitem__)

    @cache
    def output_length(number: int, given: int) -> int:
        """Return the length of a tree's output for an input of `given` letters."""
        if number == _NO_TREE:
            return 0
        if "subst" in (tree := tree_at(number)):
            return len(strings[tree["subst"]])
        ends = [(tree[f"{end}_tree"], tree[f"{end}_len"]) for end in ("prefix", "suffix")]
        return given + sum(output_length(*end) - end[1] for end in ends)

    def form_of(number: int, lemma: str) -> str | None:
        """Return the word form that a tree would turn into `lemma`, or None."""
        if number == _NO_TREE:
            return ""
        if "subst" in (tree := tree_at(number)):
            return strings[tree["orig"]] if strings[tree["subst"]].lower() == lemma else None
        start = output_length(tree["prefix_tree"], tree["prefix_len"])
        end = len(lemma) - output_length(tree["suffix_tree"], tree["suffix_len"])
        prefix = form_of(tree["prefix_tree"], lemma[:start]) if start <= end else None
        suffix = None if prefix is None else form_of(tree["suffix_tree"], lemma[end:])
        return None if suffix is None else f"{prefix}{lemma[start:end]}{suffix}"

    return lambda lemma, _: filter(None, (form_of(number, lemma) for number in pipe.labels))
