import pytest

from spacy_semisrl import SemisrlError, read, read_frames
from spacy_semisrl.data.records import sentence_key
from spacy_semisrl.formats.propbank import release

from propbank_release import write_propbank
from support import marked


@pytest.fixture
def folder(tmp_path):
    return write_propbank(tmp_path, (3, 2, 1))


def test_skeletons_are_joined_with_their_words(folder):
    first, last = read(folder, part="test")
    assert first.complete and first.text.endswith(f"{first.text.split()[-1][:-1]}.")
    assert [role.role for role in first.frames[0].roles][:3] == ["ARG0", "ARGM-MOD", "ARG1"]
    assert marked(last)[-1] == "[Ann](ARG0) [sold](@sell.01) [it](ARG1)"


def test_no_part_has_a_sentence_of_a_later_one(folder):
    texts = {part: [r.text for r in read(folder, part=part)] for part in ("train", "dev", "test")}
    assert [part for part in texts if "Ann sold it" in texts[part]] == ["test"]
    assert [len(some) for some in texts.values()] == [4, 2, 2]
    example = read(folder, part="train")[-1]
    assert marked(example) == ["[Firms](ARG0) [sold](@sell.01) [old ships](ARG1)"]


def test_frame_files_are_definitions_even_with_a_typing_error(folder, caplog):
    file = folder / "propbank-frames/frames/sell.xml"
    file.write_text(file.read_text().replace("old ships</arg>", "old ships</rel>"))
    for path in folder, file.parents[1], file.parent:
        sell = read_frames(path)["sell.01"]
        assert (sell.definition, sell.lemmas) == ("to sell", ["sell.v", "sale.n"])
        assert sell.descriptions == {"ARG0": "seller", "ARG1": "thing sold", "ARG2": "buyer"}
    read(folder, part="exemplars")
    assert "read as far as their XML allows" in caplog.text and "sell.xml:" in caplog.text


def test_the_frameset_at_the_top_of_the_repository_does_not_hide_the_frame_files(folder):
    repository = folder / "propbank-frames"
    expected = read_frames(repository)
    (repository / "dtds").mkdir()
    (repository / "AMR-UMR-91-rolesets.xml").write_text('<frameset><roleset id="a.91"/></frameset>')
    assert read_frames(repository) == read_frames(folder) == expected and "sell.01" in expected
    assert len(read(repository)) == 2


def test_an_example_that_quotes_part_of_a_test_sentence_is_not_trained_on(folder):
    text = "Firms sold old ships to the yard that had built them"
    file = folder / "propbank-frames/frames/sell.xml"
    file.write_text(file.read_text().replace("Firms sold old ships<", f"{text}<"))
    assert read(folder, part="train")[-1].text == text
    words = folder / "UD_English-EWT/not-to-release/sources/email/test.xml.conllu"
    words.write_text(words.read_text().replace("\tit\t", f"\t{text[11:]}\t"))
    assert text not in [record.text for record in read(folder, part="train")]


def test_frame_files_beside_a_users_corpus_do_not_replace_it(folder):
    own = folder / "propbank-frames"
    (own / "seeds.roles").write_text("[Bo](ARG0) [left](@leave.01).")
    assert not release.is_release(own) and release.is_release(own / "frames")


def test_words_of_another_version_are_refused_or_skipped(folder, caplog):
    words = folder / "UD_English-EWT/not-to-release/sources/email/test.xml.conllu"
    words.write_text(words.read_text().partition("\n\n")[0])
    with pytest.raises(SemisrlError, match=r"has 2 sentences, and .* has 1; .* r2\.3"):
        read(folder, part="test")
    with pytest.raises(SemisrlError, match="no record that can be read"):
        read(folder, part="test", skip_invalid=True)
    assert "test.xml" in caplog.text


def test_the_real_release(data):
    test, train = (read(data / "propbank", part=part) for part in ("test", "train"))
    assert sum(len(record.frames) for record in test) == 4799
    assert {sentence_key(r.text) for r in test}.isdisjoint(sentence_key(r.text) for r in train)
    assert sum(not record.complete for record in train) > 22_500
    rolesets = read_frames(data / "propbank")
    assert len(rolesets) > 11_200 and "check.01" in rolesets
    assert rolesets["acquire.01"].descriptions["ARG1"] == "thing acquired"
