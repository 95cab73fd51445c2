import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.language import Language

from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.corpus.word_filter import word_filter
from spacy_semisrl.formats.passages import sentences
from spacy_semisrl.syntax.lexicon import Lexicon, PredicateType, predicate_at
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree

ENGLISH = (
    "She BOUGHT it, stopped, _lied_ and was dying. He didn't give the geese up, but we're worse."
)
GERMAN = (
    "Er rief die Mütter an, hat Äpfel gegessen und dachte, sie sei weggegangen, um abzuwaschen."
)


@pytest.mark.parametrize(("name", "text"), [("base", ENGLISH), ("german", GERMAN)])
def test_each_lemma_that_the_pipeline_finds_passes_and_other_text_does_not(name, text, request):
    nlp = request.getfixturevalue(name)
    scheme = choose_scheme("auto", nlp.pipe_labels["parser"], nlp.lang)
    tree = DependencyTree(nlp(text), scheme)
    wanted = {predicate_at(tree, [at]) for at in range(len(tree)) if tree.word_class(at) != "x"}
    words = word_filter(BasePipeline(nlp), scheme, Lexicon(wanted))
    assert len(wanted) > 6 and words.predicates_in(text) == wanted
    assert not words.predicates_in("Zebras nibble purple ferns.")


def test_a_particle_must_be_there_and_an_unknown_lemmatizer_turns_it_off(nlp):
    scheme, lexicon = (
        choose_scheme("english", (), "en"),
        Lexicon([PredicateType("give", "v", particles=("up",))]),
    )
    words = word_filter(BasePipeline(nlp), scheme, lexicon)
    assert words.predicates_in("He gave it up.") and not words.predicates_in("He gave it.")
    Language.component("own_lemmas", assigns=["token.lemma"], func=lambda doc: doc)
    nlp.add_pipe("own_lemmas")
    assert word_filter(BasePipeline(nlp), scheme, lexicon) is None


def test_the_segmenter_cuts_where_it_is_sure():
    text = 'Mr. J. Lee left\nthe U.S. Navy. "Why?" she asked. It fell 3.5%! 好。好\n\nHead'
    assert [sentence for _, sentence in sentences(text)] == [
        'Mr. J. Lee left\nthe U.S. Navy. "Why?" she asked.',
        *("It fell 3.5%!", "好。", "好", "Head"),
    ]


@given(st.text('Aa .!\n"。', max_size=60))
def test_the_segmenter_loses_nothing_but_space(text):
    found = list(sentences(text))
    assert all(
        text.startswith(sentence, at) and sentence == sentence.strip() != ""
        for at, sentence in found
    )
    assert "".join("".join(sentence for _, sentence in found).split()) == "".join(text.split())
