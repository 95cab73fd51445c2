import pytest

from spacy_semisrl.corpus.annotations import parse_annotations, training_set_of
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.syntax.lexicon import Lexicon
from spacy_semisrl.syntax.tree import DependencyTree
from spacy_semisrl.util.diagnostics import Diagnostics

from support import records

PHRASAL = "Lee [beat](@F) John [up](@F)."


def found(nlp, seed, text):
    parser = BasePipeline(nlp)
    seeds = training_set_of(parse_annotations(parser, records(seed), Diagnostics()), parser, "auto")
    lexicon, doc = Lexicon.of(seeds.examples), nlp(text)
    instances = [
        [span.text for span in instance.pieces]
        for instance in lexicon.find(DependencyTree(doc, seeds.scheme))
    ]
    assert lexicon.may_occur_in(doc, seeds.scheme) or not instances
    return instances


@pytest.mark.parametrize(
    ("seed", "text", "instances"),
    [
        ("Ann [buys](@F) milk.", "Bo bought it and is buying more.", [["bought"], ["buying"]]),
        ("Ann [has bought](@F) milk.", "Bo buys milk.", [["buys"]]),
        ("Ann wants [to buy](@F) milk.", "Bo buys milk.", [["buys"]]),
        ("They [fined](@F) the bank.", "The fine was small.", []),
        (PHRASAL, "They beat up the guard.", [["beat up"]]),
        (PHRASAL, "They will beat him up.", [["beat", "up"]]),
        (PHRASAL, "They beat the other team.", []),
        ("Ann [gave](@F) Bo a book.", "Ann gave up.", []),
        ("Ann [sold](@F) off the land.", "Bo sold it and Al sold off a car.", [["sold"], ["sold"]]),
        ("The wedding [took place](@F) here.", "It takes place today.", [["takes place"]]),
        ("The wedding [took place](@F) here.", "It takes time.", []),
    ],
)
def test_instances_are_found(base, seed, text, instances):
    assert found(base, seed, text) == instances


def test_a_separable_verb_is_one_predicate(german):
    joined, split = "Anna hat ihn [angerufen](@F).", "Anna [ruft](@F) ihren Bruder [an](@F)."
    assert found(german, joined, "Peter ruft den Arzt an.") == [["ruft", "an"]]
    assert found(german, split, "Peter hat den Arzt angerufen.") == [["angerufen"]]
    assert found(german, split, "Peter ruft den Arzt.") == []


def test_an_auxiliary_that_heads_the_clause_is_no_part_of_the_predicate(german):
    seed = "Anna [hat](@F) ein Haus [gekauft](@F)."
    assert found(german, seed, "Peter kauft ein Auto.") == [["kauft"]]
