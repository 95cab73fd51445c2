import re

import pytest

from spacy_semisrl import Frame, set_frames, write

from support import SEEDS, records, summary


def add(nlp, *lines, **config):
    nlp.add_pipe("role_projector", config=config).initialize(nlp=nlp, seeds=records(*lines))


def test_figure_2_of_the_paper(nlp):
    add(nlp, "We can feel [the blood](Fluid) [coursing](@Flow) [through our veins](Path) again.")
    found = summary(nlp("Adrenalin was still coursing through her veins."))
    assert found == [("Flow", [("Fluid", "Adrenalin"), ("Path", "through her veins")])]


def test_it_says_which_seed_is_nearest(nlp, tmp_path):
    write(records(*SEEDS), tmp_path / "my.roles")
    nlp.add_pipe("role_projector").initialize(nlp=nlp, seeds=tmp_path / "my.roles")
    doc = nlp("The guard was punched by a thief. Ann punched Bo in the nose.")
    assert [frame.seed for frame in doc._.frames] == ["my.roles:2", "my.roles:1"]
    assert summary(doc)[0][1] == [("Victim", "The guard"), ("Agent", "by a thief")]


@pytest.mark.parametrize(("partial", "count"), [(True, 1), (False, 0)])
def test_incomplete_projections(nlp, partial, count):
    add(nlp, SEEDS[0], partial=partial)
    assert len(nlp("Ann punched Bo.")._.frames) == count


@pytest.mark.parametrize(("inherited", "roles"), [(True, 2), (False, 1)])
def test_inherited_subjects(nlp, inherited, roles):
    add(nlp, SEEDS[0], inherited=inherited)
    assert len(nlp("Ann tried to punch Bo.")._.frames[0].roles) == roles


def test_the_similarity_is_configurable(nlp):
    add(nlp, SEEDS[0], similarity={"@misc": "semisrl.Similarity.v1", "A": 2, "B": 0.5})
    assert nlp("Lee punched John in the eye.")._.frames[0].score == 3 * (2 + 1 - 0.5)


GIFTS = [
    "[She](Donor) [gave](@Giving) [him](Recipient) [the keys](Theme).",
    "[She](Donor) [gave](@Giving) [the keys](Theme) [to him](Recipient).",
    "[The keys](Theme) were [given](@Giving) [to him](Recipient) [by her](Donor).",
]


@pytest.mark.parametrize("seed", GIFTS)
def test_each_voice_and_dative_projects_onto_each_other(nlp, seed):
    # With the people changed round, only syntax can tell the roles.
    other = {"She": "He", "He": "She", "him": "her", "her": "him"}
    add(nlp, re.sub(r"\b(She|He|him|her)\b", lambda word: other[word[0]], seed))
    for gold in records(*GIFTS, "[He](Recipient) was [given](@Giving) [the keys](Theme)."):
        roles = [(role.role, gold.words_at(role.spans)) for role in gold.frames[0].roles]
        assert summary(nlp(gold.text)) == [("Giving", roles)]


def test_an_indirect_object_is_like_no_other_prepositional_phrase(nlp):
    add(nlp, "[Ann](Donor) [gave](@Giving) [him](Recipient) [a book](Theme).")
    roles = [("Donor", "Tom"), ("Theme", "a party")]
    assert summary(nlp("On Monday Tom gave a party.")) == [("Giving", roles)]


def test_without_diathesis_syntax_counts_for_nothing_across_voice(nlp):
    add(nlp, SEEDS[3], diathesis=False)
    assert nlp("A small company was acquired by Google.")._.frames[0].score == pytest.approx(1.18)


def test_a_verb_with_no_seed_takes_those_of_its_frame(nlp):
    add(nlp, *SEEDS)
    doc = nlp.make_doc("Acme purchased Bolt for $2 million.")
    set_frames(doc, [Frame("Acquisition", (doc[1:2],), roles_known=False)])
    roles = [("Buyer", "Acme"), ("Goods", "Bolt"), ("Price", "for $2 million")]
    assert summary(nlp(doc)) == [("Acquisition", roles)]
