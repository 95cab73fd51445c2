import pytest

from spacy_semisrl import label

from support import records

SEEDS = (
    "Google [acquired](@Buy) a small company.",
    "The bank [acquired](@Buy) the firm.",
    "Nestle [acquired](@Buy) a rival business.",
)


def names(nlp, text):
    return [frame.name for frame in nlp(text)._.frames]


def test_it_chooses_among_a_predicates_frames(nlp):
    seeds = records("She [runs](@Lead) the company.", "He [ran](@Move) to the door.")
    nlp.add_pipe("frame_identifier").initialize(nlp=nlp, seeds=seeds)
    assert names(nlp, "Bo runs a small hotel. Ann ran to the station.") == ["Lead", "Move"]
    assert nlp("Bo runs a hotel.")._.frames[0].awaits_roles


@pytest.mark.parametrize("by_omission", [False, True])
def test_it_learns_none_from_negative_targets(nlp, by_omission):
    seeds = records(*SEEDS, "She [acquired](@-) a taste for wine.")
    if by_omission:
        seeds[-1].frames, seeds[-1].complete = [], True
    nlp.add_pipe("frame_identifier").initialize(nlp=nlp, seeds=seeds)
    assert names(nlp, "He acquired a taste for jazz.") == []
    assert names(nlp, "Microsoft acquired a startup.") == ["Buy"]


def test_an_unmarked_word_is_no_negative(nlp):
    seeds = records(*SEEDS, "She acquired a taste for wine.")
    nlp.add_pipe("frame_identifier").initialize(nlp=nlp, seeds=seeds)
    assert names(nlp, "He acquired a taste for jazz.") == ["Buy"]


@pytest.mark.parametrize("factory", ["frame_identifier", "role_projector"])
def test_a_negative_is_an_exception_and_no_rule_of_syntax(nlp, factory):
    seeds = records(
        "Norvale [acquired](@Buy) Brightwell Foods for $40 million.",
        "The brewery was [acquired](@Buy) by a Danish rival.",
        "She [acquired](@-) a taste for risk.",
    )
    nlp.add_pipe(factory).initialize(nlp=nlp, seeds=seeds)
    for subject in ("A pension fund", "Acme", "They"):
        for thing in ("the airport", "two factories", "Bolt"):
            assert names(nlp, f"{subject} acquired {thing}.") == ["Buy"]
        assert names(nlp, f"{subject} acquired a taste for speed.") == []


def test_a_given_target_that_no_seed_has_is_named_after_its_like(nlp):
    nlp.add_pipe("frame_identifier").initialize(nlp=nlp, seeds=records("We [built](@Make) it."))
    asked = records("They [developed](@?) a tool.", "They [ate](@?) a pear.")
    found = label(nlp, asked, given="targets")
    assert [record.frames[0].frame for record in found] == ["Make", "?"]
    assert names(nlp, asked[0].text) == []
