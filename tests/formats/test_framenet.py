import shutil

import pytest

from spacy_semisrl import SemisrlError, read, read_frames
from spacy_semisrl.data.records import sentence_key

from release import NAMESPACE


def sentence(number, text, attributes=""):
    return f"""<sentence ID="{number}"><text>{text}</text>
<annotationSet status="UNANN"><layer name="PENN"/></annotationSet>
<annotationSet status="MANUAL" {attributes}>
<layer rank="1" name="Target"><label name="Target" start="4" end="6"/></layer>
<layer rank="1" name="FE"><label name="Agent" start="0" end="2"/><label name="Means" itype="INI"/>
</layer></annotationSet></sentence>"""


@pytest.fixture
def release(tmp_path):
    in_text = 'frameName="Harm" luName="hit.v"'
    files = {
        "lu/lu1.xml": f'<lexUnit {NAMESPACE} frame="Harm" name="hit.v"><subCorpus>'
        + sentence(1, "Lee hit Bo")
        + sentence(2, "Ann hit it")
        + sentence(3, "ANN hit it !")
        + sentence(4, "Lee")
        + "</subCorpus></lexUnit>",
        "fulltext/KBEval__atm.xml": f"<fullTextAnnotation {NAMESPACE}>"
        + sentence(2, "Ann hit it", in_text)
        + "</fullTextAnnotation>",
        "frame/Harm.xml": f'<frame {NAMESPACE} name="Harm"><definition>&lt;def-root&gt;It hurts.'
        '&lt;/def-root&gt;</definition><FE name="Agent" coreType="Core"/><lexUnit name="hit.v"/>'
        "</frame>",
    }
    for name, content in files.items():
        (tmp_path / "fn" / name).parent.mkdir(parents=True)
        (tmp_path / "fn" / name).write_text(content)
    return tmp_path / "fn"


def test_ends_are_inclusive_and_bad_offsets_reported(release, caplog):
    record = read(release, part="exemplars")[0]
    (frame,) = record.frames
    assert (frame.frame, frame.lemma, record.words_at(frame.target)) == ("Harm", "hit.v", "hit")
    assert [(role.role, role.spans) for role in frame.roles] == [("Agent", [(0, 3)]), ("Means", [])]
    assert "impossible offsets (1)" in caplog.text


def test_no_copy_of_a_test_sentence_is_in_train(release):
    assert [record.text for record in read(release, part="train")] == ["Lee hit Bo"]
    assert [(r.text, r.complete) for r in read(release, part="test")] == [("Ann hit it", True)]
    assert [record.keys["id"] for record in read(release)] == ["2", "1", "3"]


def test_a_zip_reads_as_its_folder(release, tmp_path):
    archive = shutil.make_archive(tmp_path / "release", "zip", tmp_path, "fn")
    assert read(archive) == read(release)
    harm = read_frames(archive)["Harm"]
    assert (harm.definition, harm.roles, harm.lemmas) == ("It hurts.", {"Agent": "Core"}, ["hit.v"])


def test_entities_are_refused(tmp_path):
    (tmp_path / "a.xml").write_text(f'<!DOCTYPE a [<!ENTITY e "x">]><lexUnit {NAMESPACE}/>')
    with pytest.raises(SemisrlError, match="DOCTYPE"):
        read(tmp_path / "a.xml")


def test_the_standard_split_of_the_real_release(data, tmp_path):
    (tmp_path / "fulltext").symlink_to(data / "framenet_v17" / "fulltext")
    (tmp_path / "lu").mkdir()
    # All of them take two minutes to read.
    for file in sorted((data / "framenet_v17" / "lu").glob("*.xml"))[::8]:
        (tmp_path / "lu" / file.name).symlink_to(file)
    test, dev, train = (read(tmp_path, part=part) for part in ("test", "dev", "train"))

    def annotated(records):
        return sum(frame.roles is not None for record in records for frame in record.frames)

    assert (len(test), annotated(test), len(dev), annotated(dev)) == (2420, 6462, 387, 2272)
    held_out = {sentence_key(record.text) for record in test + dev}
    assert len(train) > 20_000
    assert held_out.isdisjoint(sentence_key(record.text) for record in train)


def test_the_frames_of_the_real_release(data):
    frames = read_frames(data / "framenet_v17")
    assert len(frames) == 1221
    assert frames["Commerce_buy"].roles["Goods"] == "Core"
