import pytest

from spacy_semisrl import Record, SemisrlError, evaluate, label, read
from spacy_semisrl.corpus import base_pipeline, normalized_docs
from spacy_semisrl.labeling import prediction

from support import EXAMPLE, marked, records, run


def test_new_sentences_are_labelled_well(deals):
    scores = evaluate(EXAMPLE / "test.roles", label(deals, EXAMPLE / "test.roles"))
    assert scores["frames"]["f1"] > 90
    assert scores["roles"]["f1"] > 85


def test_one_record_out_for_each_in_with_its_keys(deals):
    old = [{"frame": "Old", "target": [[0, 4]]}]
    given = [{"id": 1, "text": ""}, {"id": 2, "text": "Acme sold a ship.", "frames": old}] * 2
    found = label(deals, given)
    assert [record.keys["id"] for record in found] == [1, 2, 1, 2]
    assert marked(found[1]) == ["[Acme](Seller) [sold](@Sale) [a ship](Asset)."]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("targets", "[Acme](Seller) [sold](@Sale) [a ship](Asset). Bo hired Al."),
        ("frames", "[Acme](Buyer) [sold](@Acquisition) [a ship](Acquired). Bo hired Al."),
    ],
)
def test_given_keeps_the_targets_and_adds_none(deals, given, expected):
    (record,) = records("[Acme](Wrong) [sold](@Acquisition) a ship. Bo hired Al.")
    record.frames[0].keys["note"] = "mine"
    (found,) = label(deals, [record], given=given)
    assert marked(found) == [expected]
    assert found.frames[0].keys == {"note": "mine"}
    assert evaluate([record], [found])["given"] == given


@pytest.mark.parametrize(("given", "kind"), [("targets", "unnamed"), ("frames", "unknown roles")])
def test_what_the_pipeline_cannot_know_is_reported(deals, caplog, given, kind):
    (found,) = label(deals, records("Bo [sneezed](@Sneeze)."), given=given)
    assert found.frames[0].roles is None
    assert kind in caplog.text


def test_a_pipeline_without_our_components_is_refused(base):
    with pytest.raises(SemisrlError, match="no component that writes frames"):
        label(base, [Record("Hello.")])


def test_a_record_past_the_limit_is_refused(deals):
    with pytest.raises(SemisrlError, match=r"record 1: .*at most 1,000,000 characters"):
        label(deals, [Record("a " * 500_001)])


def test_a_role_does_not_cross_a_paragraph_break(base, deals):
    text = "Acme buys Bolt\n\nHalden Group sold its ships to Acme on Monday."
    assert len(list(base(text).sents)) == 1
    (found,) = label(deals, [Record(text)])
    assert found.words_at(found.frames[-1].roles[0].spans) == "Halden Group"


def test_a_suggestion_stays_unchecked(deals):
    (found,) = label(deals, records("? Acme [sold](@Sale) a ship."), given="frames")
    assert found.frames[0].is_unchecked


def test_records_name_their_file_and_the_output_is_never_read(deals, tmp_path):
    (tmp_path / "a.txt").write_text("Acme sold a ship.")
    (found,) = label(deals, tmp_path, tmp_path / "out.jsonl")
    assert found.details["source"]["id"] == str(tmp_path / "a.txt")
    for source in (tmp_path, tmp_path / "out.jsonl"):
        with pytest.raises(SemisrlError, match="among the inputs"):
            label(deals, source, tmp_path / "out.jsonl")


def test_a_long_record_is_labelled_in_parts_with_the_same_result(deals, monkeypatch, tmp_path):
    text = [Record("\n\n".join(record.text for record in read(EXAMPLE / "test.roles")))]
    whole = label(deals, text, tmp_path / "out.conllu")
    sizes, frames_in = [], prediction.RecordLabeler.frames_in

    def measured(self, docs, origins):
        sizes.append(sum(len(doc.text) for doc in docs))
        return frames_in(self, docs, origins)

    monkeypatch.setattr(prediction.RecordLabeler, "frames_in", measured)
    for module in base_pipeline, normalized_docs, prediction:
        monkeypatch.setattr(module, "CHARACTERS_AT_ONCE", 200)
    (parts,) = label(deals, text, tmp_path / "out.conllu")
    # Each part comes with the end of the one before.
    assert len(sizes) > 4 and max(sizes) <= 2 * 200
    assert marked(parts) == marked(whole[0]) and parts.details == whole[0].details


def test_the_filter_keeps_whole_records_and_their_offsets(trained, tmp_path):
    text = "ACME BUYS BOLT\n  It rained. Halden sold a\n  ship. Orlan hired Ann.\n\nIt rained."
    (tmp_path / "news").write_text(text)
    for name, options in ("all", []), ("some", ["--filter"]):
        run("label", trained, tmp_path / "news", "-o", tmp_path / f"{name}.jsonl", *options)
    (whole,), (filtered,) = (read(tmp_path / f"{name}.jsonl") for name in ("all", "some"))
    assert len(filtered.frames) == 3 and marked(filtered) == marked(whole)
    assert filtered.text == text and filtered.details == whole.details


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"given": "targets"}, "does not go with --given"),
        ({"output": "a.conllu"}, "every sentence"),
    ],
)
def test_the_filter_refuses_what_needs_all_sentences(deals, options, message):
    with pytest.raises(SemisrlError, match=message):
        label(deals, [Record("Acme sold a ship.")], filter=True, **options)


def test_the_filter_needs_a_lexicon(nlp):
    labeler = nlp.add_pipe("role_labeler", config={"find_frames": False})
    labeler.initialize(nlp=nlp, seeds=records("[Acme](Seller) [sold](@Sale) a ship."))
    with pytest.raises(SemisrlError, match="finds its own targets"):
        label(nlp, [Record("Acme sold a ship.")], filter=True)
