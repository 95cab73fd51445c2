import pytest

from spacy_semisrl import SemisrlError, evaluate, label

from support import EXAMPLE, SEEDS, records, summary


def learn(nlp, *lines, **config):
    nlp.add_pipe("role_labeler", config=config).initialize(nlp=nlp, seeds=records(*lines))


@pytest.mark.parametrize(("method", "least"), [("seeds", 95), ("svm", 80)])
def test_it_fits_its_seeds(nlp, method, least):
    labeler = nlp.add_pipe("role_labeler", config={"method": method})
    labeler.initialize(nlp=nlp, seeds=EXAMPLE / "seeds.roles")
    scores = evaluate(EXAMPLE / "seeds.roles", label(nlp, EXAMPLE / "seeds.roles"))
    assert scores["frames"]["f1"] == 100
    assert scores["roles"]["f1"] > least


@pytest.mark.parametrize("method", ["seeds", "svm"])
def test_one_seed_with_one_role(nlp, method):
    learn(nlp, "[Lee](Sleeper) [slept](@Sleep).", method=method)
    assert summary(nlp("The old dog slept.")) == [("Sleep", [("Sleeper", "The old dog")])]


def test_seeds_with_no_role_are_refused(nlp):
    with pytest.raises(SemisrlError, match=r"seeds\.roles:1: .*no role at all"):
        learn(nlp, "It [rained](@Rain).")


def test_roles_carry_over_to_the_passive(nlp):
    learn(nlp, *SEEDS)
    assert summary(nlp("The shop was acquired by a rival.")) == [
        ("Acquisition", [("Goods", "The shop"), ("Buyer", "by a rival")])
    ]


@pytest.mark.parametrize(
    ("seed", "times"),
    [
        ("[On Monday](Time) [Lee](Theme) [arrived](@Go) [at noon](Time).", 2),
        ("[Lee](Theme) [arrived](@Go) [at noon](Time).", 1),
    ],
)
def test_a_role_repeats_where_the_seeds_repeat_it(nlp, seed, times):
    learn(nlp, seed, "[On Friday](Time) [Bo](Theme) [arrived](@Go).")
    ((_, roles),) = summary(nlp("On Sunday Ann arrived at night."))
    assert [name for name, _ in roles].count("Time") == times


@pytest.mark.parametrize("component", ["role_labeler", "role_projector"])
@pytest.mark.parametrize(
    ("partner", "expected"),
    [
        ("[with the young firm](Partner)", "with a small bank"),
        ("with [the young firm](Partner)", "a small bank"),
        ("with the young [firm](Partner)", "bank"),
    ],
)
def test_spans_are_cut_as_the_seeds_cut_them(nlp, component, partner, expected):
    seeds = records(f"[Acme](Firm) [merged](@Merge) {partner}.")
    nlp.add_pipe(component).initialize(nlp=nlp, seeds=seeds)
    found = summary(nlp("Google merged with a small bank."))
    assert found == [("Merge", [("Firm", "Google"), ("Partner", expected)])]


def test_a_phrase_that_the_parser_hangs_too_low_is_still_a_role(nlp):
    learn(
        nlp,
        "[Acme](Plaintiff) [sued](@Suit) [its former supplier](Defendant) [for fraud](Grounds).",
        "[Ann](Plaintiff) [sued](@Suit) [the city](Defendant) [for damages](Grounds).",
    )
    doc = nlp("Pinecrest sued its former supplier for fraud.")
    assert doc[5].head.text == "supplier"
    assert summary(doc)[0][1][1:] == [
        ("Defendant", "its former supplier"),
        ("Grounds", "for fraud"),
    ]


@pytest.mark.parametrize("component", ["role_labeler", "role_projector"])
def test_a_noun_fills_its_own_role(nlp, component):
    seeds = records("The [[buyer](@Buy)](Buyer) [of the firm](Goods) is unknown.")
    nlp.add_pipe(component).initialize(nlp=nlp, seeds=seeds)
    found = summary(nlp("We met the buyers of the house."))
    assert found == [("Buy", [("Buyer", "buyers"), ("Goods", "of the house")])]


def test_roles_that_cannot_be_learned_are_named(nlp, caplog):
    learn(nlp, "[Lee](Agent) [left](@Go). It was [midnight](Time).", "[Le](Agent)e [ran](@Go).")
    assert "seeds.roles:1: Time 'midnight'" in caplog.text
    assert "seeds.roles:2: 'Le' to 'Lee'" in caplog.text
