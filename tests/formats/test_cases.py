"""Small model-written files in the layouts of real corpora, and what readers do with flaws."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_semisrl import SemisrlError, convert, read, train, write
from spacy_semisrl.cli.app import app

from support import marked, records, summary

CASES = Path(__file__).with_name("cases")
EXPECTED = {
    "numbered.roles": "[Ann](A0) [bought](@buy.01) [it](A1).",
    "brat-newline": "[Add](@Action) [cold water](Acts-on).",
    "bionlp": "[Aspirin](Cause) [inhibits](@Negative_regulation) [COX1](Theme).",
    "conll2008.conll": "[Ann](A0) [sold](@sell.01) [it](A1)",
    "conll2012.conll": "[Ann](ARG0) [sold](@sell.01) [the boat](ARG1)",
    "salsa.xml": "[Der Hund](Sound_source) [bellt](@Make_noise) .",
    "finnish-propbank.conllu": "[Anna](ARG0) [osti](@ostaa.1) [talon](ARG1)",
    "up2-gold.conllup": "[Anna](A0) [kupiła](@buy.01) [dom](A1)",
    "doccano.jsonl": "[Ann](Seller) [sold](@Sale) the boat.",
    "prodigy.jsonl": "[Ann](Seller) [sold](@Sale) the boat.",
    "inception-relations.tsv": "[Tarvin](Buyer) [bought](@Purchase) [Oskel](Goods).",
    "event-mentions.jsonl": "[Tarvin](Buyer) [bought](@Purchase) [Oskel](Goods) .",
    "own-records-in-a-list.json": "[Tarvin](Buyer) [bought](@Purchase) [Oskel](Goods).",
}


def changed(folder, name, *replacements):
    text = (CASES / name).read_text("utf-8")
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    (folder / name).write_text(text, "utf-8")
    return folder / name


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case_is_read_with_no_warning(caplog, name):
    (record,) = read(CASES / name)
    assert marked(record) == [EXPECTED[name]] and not caplog.text


def test_the_cases_are_told_apart_in_one_folder():
    articles, annotated = [0] * 2, [1] * (len(EXPECTED) + 8)
    assert sorted(len(record.frames) for record in read(CASES)) == articles + annotated


@pytest.mark.parametrize(
    "name", ["numbered.roles", "doccano.jsonl", "salsa.xml", "conll2012.conll"]
)
def test_standard_input_is_told_by_its_content(name):
    piped = CliRunner().invoke(app, ["convert", "-", "-o", "-"], input=(CASES / name).read_bytes())
    again = CliRunner().invoke(
        app, ["convert", "-", "-o", "-", "--to", "roles"], input=piped.stdout
    )
    assert again.stdout == EXPECTED[name] + "\n"


def test_a_wrapped_sentence_trains_with_no_warning_of_its_roles(caplog):
    train(CASES / "brat-wrapped", base="en_core_web_sm")
    assert "sentence" not in " ".join(r.message for r in caplog.records if r.levelname == "WARNING")


def test_one_seed_of_a_converse_verb_gives_its_subject_the_other_role():
    nlp = train(CASES / "converse.roles")
    expected = [("Deal", [("Seller", "Acme"), ("Asset", "the plant")])]
    assert summary(nlp("Acme sold the plant.")) == expected


def test_brat_gets_no_role_that_ends_in_a_digit(tmp_path):
    write(CASES / "numbered.roles", tmp_path / "a.ann")
    assert "buy_01\tA0_*:<ENTITY>|<EVENT>, A1_*:" in (tmp_path / "annotation.conf").read_text()
    assert marked(read(tmp_path)[0]) == [EXPECTED["numbered.roles"]]


@pytest.mark.parametrize("name", ["d1.a1", "d1.a2"])
def test_either_file_of_bionlp_reads_both_and_its_text_points_to_them(caplog, name):
    assert read(CASES / "bionlp" / name) == read(CASES / "bionlp", format="bionlp")
    read(CASES / "bionlp" / "d1.txt")
    assert "its annotations are read from d1.a2" in caplog.text


@pytest.mark.parametrize(
    "names",
    [
        ("STANZA:", ""),
        ("GOLD:PRED GOLD:ARGHEADS", "UP:PREDS UP:DEPARGS"),
        ("GOLD:ARGHEADS", "UP:SPANARGS"),
    ],
)
def test_the_column_names_of_universal_propositions_2(tmp_path, names):
    (record,) = read(changed(tmp_path, "up2-gold.conllup", *names))
    assert marked(record) == [EXPECTED["up2-gold.conllup"]]


def test_conll_2008_with_a_split_word_and_a_predicate_with_no_role(tmp_path):
    rows = [
        "1 re-sold re-sell VBD VBD re re AFX 3 HMOD _ _ _",
        "2 _ _ _ _ - - HYPH 1 HYPH _ _ _",
        "3 _ _ _ _ sold sell VBD 0 ROOT sell.01 _ _",
        "4 gifts gift NNS NNS gifts gift NNS 3 OBJ gift.01 A1 _",
    ]
    (tmp_path / "a.conll").write_text("\n".join(rows))
    (record,) = read(tmp_path / "a.conll")
    assert marked(record) == ["re-[sold](@sell.01) [gifts](A1)", "re-sold [gifts](@gift.01)"]
    assert record.complete and record.details["tree"]["heads"] == [2, 0, 2, 2]


def test_the_finnish_propbank_keeps_its_other_attributes(tmp_path):
    more = ("2:PBArg_1", "2:PBArgM_loc|2:nmod", "ostaa.1", "ostaa.1|SpaceAfter=No")
    path = changed(tmp_path, "finnish-propbank.conllu", *more)
    path.write_text(path.read_text() + "1\tEi\tei\tINTJ\tI\t_\t0\troot\t_\t_\n")
    first, second = read(path)
    assert marked(first) == ["[Anna](ARG0) [osti](@ostaa.1)[talon](ARGM-LOC)"] and second.complete
    write(path, tmp_path / "b.conllu")
    assert "\t2:nmod\t_\t_\tARGM-LOC\n" in (tmp_path / "b.conllu").read_text()


@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        ("up2-gold.conllup", "GOLD:PRED GOLD:ARGHEADS", "SENSE LINKS", "LINKS, SENSE"),
        ("finnish-propbank.conllu", "PBSENSE", "Frame", "Frame in MISC, PBArg in DEPS"),
        ("doccano.jsonl", "relations", "links", "jsonl:1: entities"),
        ("salsa.xml", "frame ", "other ", "no frame at all"),
    ],
)
def test_what_is_passed_over_is_named(tmp_path, caplog, name, old, new, named):
    closing = ("</frame>", "</other>") * (name == "salsa.xml")
    assert not read(changed(tmp_path, name, old, new, *closing))[0].frames
    assert named in caplog.text and "no frame at all" in caplog.text


def test_roles_under_another_key_are_named(tmp_path, caplog):
    frame = {"frame": "Go", "target": "left", "arguments": [{"role": "A", "text": "Bo"}]}
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Bo left.", "frames": [frame]}))
    read(tmp_path / "a.jsonl")
    assert "a.jsonl:1: arguments" in caplog.text


@pytest.mark.parametrize(
    ("format", "name", "old", "new"),
    [
        ("jsonl", "a.jsonl", '"Bob left"', '"Bob left'),
        ("jsonl", "a.jsonl", '"Bob left"', '"Bob"'),
        ("roles", "a.roles", "[Bob](A)", "[Bob](A"),
        ("conllu", "a.conllu", "1\tBob", "Bob"),
        ("conll2009", "a.conll", "1\tBob", "x\tBob"),
        ("conll2012", "a.conll", "Bob\tXX", "Bob"),
        ("conll2005", "a.props", "Bob\t-\t-\t(A*)", "Bob\t-\t-\t(A*"),
        ("table", "a.csv", "Bob left", "Bob ran"),
        ("salsa", "a.xml", 'word="Bob"', ""),
        ("prodigy", "a.jsonl", '"Bob left"', "null"),
        ("brat", "a", "\tBob", "\tRob"),
        ("webanno", "a", "\tBob", "\tRob"),
    ],
)
def test_a_flawed_record_is_an_error_or_is_left_out_and_listed(
    tmp_path, caplog, format, name, old, new
):
    lines = [f"[{who}](A) [left](@Go)" for who in ("Ann", "Bob", "Cyd")]
    write(records(*lines), path := tmp_path / name, format=format)
    for file in path.iterdir() if path.is_dir() else [path]:
        file.write_text(file.read_text().replace(old, new))
    with pytest.raises(SemisrlError, match="\n--skip-invalid leaves out") as raised:
        read(path)
    assert [marked(record)[0] for record in read(path, skip_invalid=True)] == lines[::2]
    assert f"left out as invalid (1):\n  {str(raised.value).splitlines()[0]}" in caplog.text


def test_an_unreadable_file_of_a_folder_can_be_left_out(tmp_path, caplog, small_framenet):
    shutil.copy(CASES / "numbered.roles", tmp_path)
    (tmp_path / "a.roles").write_bytes(b"\xff")
    with pytest.raises(SemisrlError, match="each such line"):
        read(tmp_path)
    assert len(read(tmp_path, skip_invalid=True)) == 1 and "a.roles:1: the byte FF" in caplog.text
    release = shutil.copytree(small_framenet, tmp_path / "release")
    (release / "lu" / "broken.xml").write_text("<lexUnit>")
    assert read(release, skip_invalid=True) == read(small_framenet)


def test_notes_are_summed_up_over_a_folder(tmp_path, caplog):
    for number in range(40):
        (tmp_path / f"{number}.txt").write_text("Bo left.")
        lines = "T1\tGo 3 7\tleft\nT2\tX 0 2\tBo\nE1\tGo:T1\nR1\tNear Arg1:T1 Arg2:T2\n"
        (tmp_path / f"{number}.ann").write_text(lines)
    read(tmp_path)
    assert len(caplog.records) == 2 and caplog.text.count("(40):") == 2
    assert len(caplog.text.splitlines()) < 20


def test_a_file_is_converted_in_place_only_if_nothing_is_dropped(tmp_path):
    path = changed(tmp_path, "numbered.roles", "[Ann]", "# Ask Bo\n[Ann]")
    with pytest.raises(SemisrlError, match="not converted in place"):
        convert(path, path)
    assert "# Ask Bo" in path.read_text()
    convert(path := changed(tmp_path, "numbered.roles"), path, to_format="roles")
    assert path.read_text().strip() == EXPECTED["numbered.roles"]
    folder = shutil.copytree(CASES / "bionlp", tmp_path / "bionlp")
    (tmp_path / "link").symlink_to(folder / "d1.txt")
    for output in folder / "d1.txt", tmp_path / "link":
        with pytest.raises(SemisrlError, match=r"d1\.a2 needs this file"):
            convert(folder / "d1.a2", output, to_format="jsonl")
