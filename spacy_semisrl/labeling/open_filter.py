"""The word filter of `label --filter`, which also knows the new words that a pipeline tries."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from spacy.pipeline import EditTreeLemmatizer, Lemmatizer

from ..corpus.base_pipeline import BasePipeline
from ..corpus.word_filter import WordFilter, word_filter, words_in
from ..syntax.lexicon import Lexicon, PredicateType
from ..syntax.scheme import DependencyScheme
from ..util.diagnostics import logger

_MAX_CACHED = 500_000
_INFLECTING = ("verb", "noun", "adj", "adv")

# Takes a word form, and returns the lemmas that it may have in some sentence.
_Lemmatize = Callable[[str], Iterable[str]]


class OpenWordFilter(WordFilter):
    """Finds the known predicates as `known` does, and asks the lexicons about each other word."""

    def __init__(self, known: WordFilter, lexicons: Sequence[Lexicon], base: BasePipeline) -> None:
        self._known, self._lexicons, self._base = known, lexicons, base
        self._is_tried: dict[str, bool] = {}

    def predicates_in(self, text: str) -> set[PredicateType]:
        """Return the known predicates of a text, and its forms of other words that are tried."""
        words = words_in(text)
        # A word that has not been judged, such as a part of one that a sentence's end cuts, passes.
        new = {PredicateType(word, "x") for word in words if self._is_tried.get(word, True)}
        return new or self._known.predicates_in(text)

    def prepare(self, texts: Iterable[str]) -> None:
        """Judge the words of the texts that are to be filtered next, all at once."""
        if len(self._is_tried) > _MAX_CACHED:
            self._is_tried = {}
        forms = sorted(set().union(*map(words_in, texts)).difference(self._is_tried))
        lemmatizers = list(_lemmatizers(self._base))
        lemmas_of = [
            {form, *(lemma.lower() for lemmatize in lemmatizers for lemma in lemmatize(form))}
            for form in forms
        ]
        lemmas = sorted(set().union(*lemmas_of))
        tried = {
            lemma
            for lexicon in self._lexicons
            for lemma, classes in zip(lemmas, lexicon.new_word_classes(lemmas), strict=True)
            if classes
        }
        for form, own in zip(forms, lemmas_of, strict=True):
            self._is_tried[form] = not tried.isdisjoint(own)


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
    return OpenWordFilter(known, open_lexicons, base)


def _lemmatizers(base: BasePipeline) -> Iterator[_Lemmatize]:
    for pipe in map(base.nlp.get_pipe, base.names):
        if isinstance(pipe, Lemmatizer):
            yield from (_by_rules(pipe, pos) for pos in _INFLECTING)
        elif isinstance(pipe, EditTreeLemmatizer):
            yield _by_edit_trees(pipe)


def _by_rules(pipe: Lemmatizer, pos: str) -> _Lemmatize:
    """Apply a lemmatizer's tables. Its own method searches a list for each word, and is slow."""
    rules, exceptions, index = (
        pipe.lookups.get_table(f"lemma_{name}", {}).get(pos, {})
        for name in ("rules", "exc", "index")
    )
    known = set(index)

    def lemmatize(form: str) -> list[str]:
        guesses = [form.removesuffix(old) + new for old, new in rules if form.endswith(old)]
        listed = [*exceptions.get(form, ()), *known.intersection(guesses)]
        return listed or guesses[:1]

    return lemmatize


def _by_edit_trees(pipe: EditTreeLemmatizer) -> _Lemmatize:
    trees, labels = pipe.trees, pipe.labels
    return lambda form: filter(None, (trees.apply(label, form) for label in labels))
