import pytest

from spacy_semisrl import Record, expand, read

from support import EXAMPLE, SEEDS, marked, records

SEED = "[Lee](Agent) [punched](@Harm) [the boy](Victim)."


def expanded(base, seeds, *texts, k=2):
    found = expand(records(*seeds), text=list(map(Record, texts)), k=k, base=base)
    return [line for record in found for line in marked(record)]


def test_the_k_nearest_complete_projections(base):
    texts = "A storm punched a hole.", "Ann punched.", "Lee punched a boy.", "Lee punched a wall."
    assert expanded(base, [SEED], *texts) == [
        "[Lee](Agent) [punched](@Harm) [a boy](Victim).",
        "[Lee](Agent) [punched](@Harm) [a wall](Victim).",
    ]
    assert len(expanded(base, [SEED], *texts, k=9)) == 3


def test_a_sentence_is_used_once_and_a_seed_never(base):
    seeds = [SEED, SEED.replace("Lee", "Bo")]
    texts = "Al punched a man.", "Al punched a man.", "It rained. Lee punched the boy."
    assert len(expanded(base, seeds, *texts)) == 1


def test_two_predicates_of_one_sentence_make_one_record(base):
    text = [Record("Google acquired a firm and Lee beat John up.")]
    (record,) = expand(records(*SEEDS), text=text, base=base)
    assert [frame.frame for frame in record.frames] == ["Acquisition", "Cause_harm"]


def test_a_use_nearest_to_a_negative_is_left_alone(base):
    assert expanded(base, SEEDS, "He acquired a taste for beer.") == []


def test_each_sentence_names_its_source_and_seed(base, tmp_path):
    found = expand(
        EXAMPLE / "seeds.roles", tmp_path / "out.jsonl", text=EXAMPLE / "raw.txt", base=base
    )
    raw = (EXAMPLE / "raw.txt").read_text()
    assert len(found) > 20
    for record in read(tmp_path / "out.jsonl"):
        source = record.details["source"]
        assert source["id"] == "raw.txt" and raw.startswith(record.text, source["offset"])
        assert record.frames[0].details["seed"].startswith("seeds.roles:")


def test_the_users_keys_pass_through(base):
    text = [{"id": 7, "url": "u", "body": "It rained.\n\n  Al punched a man.\n"}]
    (record,) = expand(records(SEED), text=text, text_key="body", base=base)
    assert (record.text, record.keys) == ("Al punched a man.", {"id": 7, "url": "u"})


@pytest.mark.parametrize(
    ("seeds", "text", "reason"),
    [
        ([SEED], "It rained.", "no new use"),
        ([SEED], "Ann punched.", "has a partner for every role"),
        ([SEED.replace("the boy", "a wall"), SEED], "Al punched the boy.", "nearer seeds"),
        ([SEED + " It was [late](Time)."], "Al punched a man.", "no argument carries"),
    ],
)
def test_a_seed_with_no_neighbour_is_explained(base, caplog, seeds, text, reason):
    caplog.set_level("DEBUG", "spacy_semisrl")
    expanded(base, seeds, text)
    assert "seeds.roles:1: " in caplog.text.partition(reason)[2]


def test_a_passive_may_lack_the_agents_role(base):
    assert expanded(base, [SEED], "The guard was punched.") == [
        "[The guard](Victim) was [punched](@Harm)."
    ]
    text = [Record("The guard was punched.")]
    assert expand(records(SEED), text=text, base=base, diathesis=False) == []


def test_a_seed_with_no_agent_leaves_no_agent_unlabelled(base):
    seed = "[The boy](Victim) was [punched](@Harm)."
    assert expanded(base, [seed], "Ann punched the guard.", "A man was punched.") == [
        "[A man](Victim) was [punched](@Harm)."
    ]
