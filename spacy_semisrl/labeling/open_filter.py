"""The word filter of `label --filter`, which also knows the new words that a pipeline tries."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from spacy.pipeline import EditTreeLemmatizer, Lemmatizer
from spacy.tokens import Doc

from ..corpus.base_pipeline import BasePipeline
from ..corpus.word_filter import WordFilter, word_filter, words_in
from ..syntax.lexicon import Lexicon, PredicateType
from ..syntax.scheme import DependencyScheme
from ..util.diagnostics import logger

_MAX_CACHED = 500_000
_INFLECTING = ("VERB", "NOUN", "ADJ", "ADV")

# Takes word forms, and returns the lemmas that each may have in some sentence.
_Lemmatize = Callable[[Sequence[str]], Iterable[Iterable[str]]]


class OpenWordFilter(WordFilter):
    """Finds the known predicates as `known` does, and asks the lexicons about each other word."""

    def __init__(
        self, known: WordFilter, lexicons: Sequence[Lexicon], lemmatizers: Sequence[_Lemmatize]
    ) -> None:
        self._known, self._lexicons, self._lemmatizers = known, lexicons, lemmatizers
        self._judged: set[str] = set()
        self._admitted: set[str] = set()

    def predicates_in(self, text: str) -> set[PredicateType]:
        """Return the known predicates of a text, and its forms of other words that are tried."""
        self._judge(words := words_in(text))
        new = {PredicateType(word, "x") for word in words & self._admitted}
        return new or self._known.predicates_in(text)

    def prepare(self, texts: Iterable[str]) -> None:
        """Judge the words of many texts together, which is far faster than text by text."""
        if len(self._judged) > _MAX_CACHED:
            self._judged, self._admitted = set(), set()
        self._judge(set().union(*map(words_in, texts)))

    def _judge(self, words: set[str]) -> None:
        if not (forms := sorted(words - self._judged)):
            return
        lemmas_of = [{form} for form in forms]
        for lemmatize in self._lemmatizers:
            for own, found in zip(lemmas_of, lemmatize(forms), strict=True):
                own.update(map(str.lower, found))
        lemmas = sorted(set().union(*lemmas_of))
        tried = {
            lemma
            for lexicon in self._lexicons
            for lemma, classes in zip(lemmas, lexicon.new_word_classes(lemmas), strict=True)
            if classes
        }
        self._judged.update(forms)
        self._admitted.update(f for f, own in zip(forms, lemmas_of, strict=True) if own & tried)


def filter_for(
    base: BasePipeline, scheme: DependencyScheme, lexicons: Sequence[Lexicon]
) -> WordFilter | None:
    """Return a filter that passes each sentence in which a lexicon may find a word.

    It is None if only parsing can tell.
    """
    open_lexicons = [lexicon for lexicon in lexicons if lexicon.has_new_words]
    if any(lexicon.admits_all for lexicon in lexicons):
        logger.info(
            "All of the text is parsed, as any word may be a target for this pipeline. If its "
            "frames are your own, train it again: it then learns which words to look for"
        )
        return None
    if open_lexicons and scheme.joins_particles:
        logger.info("All of the text is parsed, as only a parse joins a new verb with its particle")
        return None
    known = word_filter(base, scheme, Lexicon(p for lexicon in lexicons for p in lexicon.listed()))
    if known is None or not open_lexicons:
        return known
    lemmatizers: list[_Lemmatize] = []
    for pipe in map(base.nlp.get_pipe, base.names):
        if isinstance(pipe, Lemmatizer):
            lemmatizers += (partial(_by_rules, pipe, pos) for pos in _INFLECTING)
        elif isinstance(pipe, EditTreeLemmatizer):
            lemmatizers.append(partial(_by_edit_trees, pipe))
    return OpenWordFilter(known, open_lexicons, lemmatizers)


def _by_rules(pipe: Lemmatizer, pos: str, forms: Sequence[str]) -> Iterable[Iterable[str]]:
    doc = Doc(pipe.vocab, list(forms), pos=[pos] * len(forms))
    return (pipe.lemmatize(token)[:1] for token in doc)


def _by_edit_trees(pipe: EditTreeLemmatizer, forms: Sequence[str]) -> Iterable[Iterable[str]]:
    trees, labels = pipe.trees, pipe.labels
    return ([lemma for label in labels if (lemma := trees.apply(label, form))] for form in forms)
