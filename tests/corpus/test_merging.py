import pytest

from spacy_semisrl.corpus.merging import merged
from spacy_semisrl.util.diagnostics import Diagnostics

from support import marked, records

HIT = "[Lee](Agent) [hit](@Harm) [Bo](Victim) and left."
LEFT = "[Lee](Theme) hit Bo and [left](@Depart)."


def merge(given):
    diagnostics = Diagnostics()
    found = merged(given, diagnostics)
    diagnostics.report()
    return [marked(record) for record in found]


def test_records_of_one_text_are_merged_and_duplicates_dropped(caplog):
    assert merge(records(HIT, "Nothing.", LEFT, HIT)) == [[HIT, LEFT], ["Nothing."]]
    assert "Duplicates dropped (1):\n  seeds.roles:4: as at seeds.roles:1" in caplog.text


def test_a_conflict_names_both_places(caplog):
    assert merge(records(HIT, HIT.replace("Harm", "Impact"), HIT.replace("Agent", "A"))) == [[HIT]]
    assert "seeds.roles:2: 'hit' is 'Impact' here and 'Harm' at seeds.roles:1" in caplog.text
    assert "seeds.roles:3: 'hit' has other roles here than at seeds.roles:1" in caplog.text


def test_an_annotation_beats_a_projection_and_unknown_roles():
    projected, unknown, given = records(HIT.replace("Agent", "Wrong"), HIT, HIT)
    projected.frames[0].details["seed"] = "a"
    unknown.frames[0].roles = None
    assert merge([projected, unknown, given]) == [[HIT]]


def test_a_skipped_target_is_counted_and_never_a_negative(caplog):
    (record,) = records(f"? {HIT}")
    record.complete = True
    assert not merged([record, *records(HIT)], Diagnostics())[0].complete
    assert merge([record]) == []
    assert "Unchecked suggestions skipped (1)" in caplog.text


def test_a_likely_typo_in_a_name_is_pointed_out(caplog):
    merge(records(HIT, LEFT.replace("Theme", "agent.")))
    assert "seeds.roles:2: 'agent.' here and 'Agent' at seeds.roles:1" in caplog.text


WHEAT = "[Chile](Buyer) [bought](@Trade) [5 tonnes](Amount) of [wheat](Good) and 6 tonnes of corn."
CORN = "[Chile](Buyer) [bought](@Trade) 5 tonnes of wheat and [6 tonnes](Amount) of [corn](Good)."


@pytest.mark.parametrize(
    "lines",
    [
        [WHEAT, CORN],
        [
            "It [bought](@Trade) [5](Amount) and 6 [tonnes](+Amount) in May and June respectively.",
            "It [bought](@Trade) 5 and [6 tonnes](Amount) in May and June respectively.",
        ],
    ],
)
def test_parallel_frames_on_one_target_are_all_kept(lines, caplog):
    assert merge(records(*lines, lines[1])) == [lines]
    assert "Conflicts" not in caplog.text and "Duplicates dropped (1)" in caplog.text


@pytest.mark.parametrize(
    "other",
    [
        WHEAT.replace("[5 tonnes](Amount)", "[5](Amount) tonnes"),
        WHEAT.replace("[wheat](Good)", "wheat"),
        WHEAT.replace("Buyer", "X").replace("Good", "Buyer").replace("X", "Good"),
    ],
)
def test_another_opinion_about_one_event_is_still_a_conflict(other, caplog):
    assert merge(records(WHEAT, other)) == [[WHEAT]]
    assert "Conflicts" in caplog.text
