from dataclasses import replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from spacy_semisrl import FrameAnnotation, Record, RoleAnnotation, SemisrlError, read, write

from support import marked, records


def roles_of(record):
    return [(role.role, record.words_at(role.spans)) for role in record.frames[0].roles]


def test_markup_nests_and_other_brackets_are_text():
    (record,) = records("The [[buyer](@Buy)](Buyer) [of the firm](Goods) (Acme) [sic] left.")
    assert record.text == "The buyer of the firm (Acme) [sic] left."
    assert record.words_at(record.frames[0].target) == "buyer"
    assert roles_of(record) == [("Buyer", "buyer"), ("Goods", "of the firm")]


def test_pieces_and_repeats():
    (record,) = records("[A man](Theme) [came](@Go) [in](@Go) [who sang](+Theme) [I](X) [Z](X)")
    assert record.frames[0].target == [(6, 10), (11, 13)]
    assert roles_of(record) == [("Theme", "A man who sang"), ("X", "I"), ("X", "Z")]


def test_a_file(tmp_path):
    (tmp_path / "a.roles").write_bytes(
        "\ufeff# A comment\r\n\r\n[Zoë ](A)[hit](@Harm) and ran \r\nZoë hit and [ran](@?)\r\n"
        "? She [acquired](@-) a taste\r\n#1 is [here](@Be)".encode()
    )
    first, second, third = read(tmp_path / "a.roles")
    assert [frame.frame for frame in first.frames] == ["Harm", "?"]
    assert roles_of(first) == [("A", "Zoë")]
    assert first.frames[1].origin.endswith("a.roles:4")
    assert second.frames[0].frame is None and second.frames[0].is_unchecked
    assert third.text == "#1 is here"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("So [Lee](Agent) left", "1:4: roles with no target"),
        ("[hit](@A) and [ran](@B)", "1:15: two frames on one line"),
        ("[hit](@A) [Bo](Victim", "1:14: .*no closing"),
        ("hit](@A)", "1:4: .*no opening"),
        ("[hit](@A) [Bo](+Victim)", "1:11: .*continues no earlier"),
        ("[hit]()", "1:1: the markup has no name"),
        ("[" * 200, "1:101: .*at most 100"),
    ],
)
def test_errors_give_line_and_column(line, message):
    with pytest.raises(SemisrlError, match=rf"seeds\.roles:{message}"):
        records(line)


@pytest.mark.parametrize("sign", "#?")
def test_a_sign_with_no_space_after_it_is_pointed_out(caplog, sign):
    records(f"{sign}[Lee](Agent) [left](@Go)")
    assert "needs a space after it" in caplog.text


def test_a_space_before_the_name_is_pointed_out(caplog):
    records("[Lee] (Agent) [hit](@Harm)")
    assert "seeds.roles:1:5" in caplog.text


@given(st.text("ab []()\\#?@+", min_size=1, max_size=20), st.data())
def test_any_text_survives_writing_and_reading(text, data):
    assume(text == text.strip())
    edges = [at for at, character in enumerate(text) if character != " "]
    spans = st.lists(st.sampled_from(edges), min_size=2, max_size=2).map(
        lambda ends: (min(ends), max(ends) + 1)
    )
    names = st.text("A(]@+\\", min_size=1, max_size=3)
    roles = data.draw(st.lists(st.builds(RoleAnnotation, names, st.lists(spans, max_size=2))))
    frame = FrameAnnotation(data.draw(names), [data.draw(spans)], roles)
    (found,) = records(*marked(Record(text, [frame])))
    assert found.text == text
    for copy in found.frames:  # There is none if the spans cross.
        assert (copy.frame, copy.target) == (frame.frame, frame.target)
        assert sorted((role.role, sorted(role.spans)) for role in copy.roles) == sorted(
            (role.role, sorted(role.spans)) for role in roles
        )


def test_what_cannot_be_written_is_reported(tmp_path, caplog):
    crossing = [RoleAnnotation("A", [(0, 3)]), RoleAnnotation("B", [(2, 5)])]
    record = Record("a b c d", [FrameAnnotation("F", [(6, 7)], crossing)], keys={"id": 1})
    write([record], tmp_path / "a.roles")
    assert "your own keys" in caplog.text
    assert "spans cross" in caplog.text


@pytest.mark.parametrize("stop", [".", ""])
def test_a_long_record_is_cut_so_that_the_file_grows_with_its_frames(tmp_path, caplog, stop):
    text, frames = "", []
    for number in range(1000):
        # Each role lies in the sentence before its target's.
        role = RoleAnnotation("Cause", [(max(len(text) - 5, 0), max(len(text) - 2, 3))])
        frames += [FrameAnnotation("Go", [(len(text) + 4, len(text) + 8)], [role])] * (number > 0)
        text += f"Ann left in {number + 1000}{stop} "
    far = FrameAnnotation("Far", [(0, 3)], [RoleAnnotation("End", [(15000, 15005)])])
    whole = Record(text + "The end.", frames)
    write([replace(whole, frames=[*frames, far])], tmp_path / "a.roles")
    assert (tmp_path / "a.roles").stat().st_size < len(frames) * (100 if stop else 1200)
    found = read(tmp_path / "a.roles")

    def causes(records):
        return [r.words_at(f.target + f.roles[0].spans) for r in records for f in r.frames]

    assert causes(found) == causes([whole]) and found[-1].text.endswith("The end.")
    assert "cut into sentences" in caplog.text and "more than 10,000" in caplog.text
