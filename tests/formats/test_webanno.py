import pytest

from spacy_semisrl import SemisrlError, read, write

from support import marked, records

TSV = r"""#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.Arg|
#T_SP=webanno.custom.Event|kind|ROLE_webanno.custom.Event:roles_webanno.custom.EventRolesLink|webanno.custom.Arg|sure
#T_RL=webanno.custom.Next|BT_webanno.custom.Arg


#Sentence.id=s1
#Text=😀 Zoë came
1-1 0-2 😀 *[3] _ _ _ _ _ ¶
1-2 3-6 Zoë *[3] _ _ _ _ _ ¶
1-3 7-11 came _ * _ * * _ ¶

#Text=She sold
#Text=off e_books
2-1 12-15 She * _ _ _ _ _ ¶
2-2 16-20 sold _ Sell\_it[1]|Go[2] Seller;Goods;Agent[1]|_[2] 2-1;2-4.1;1-1[3]|* yes[1]|*[2] _ ¶
2-3 21-24 off _ Sell\_it[1] Seller;Goods;Agent[1] 2-1;2-4.1;1-1[3] yes[1] _ ¶
2-4 25-32 e\_books _ _ _ _ _ _ ¶
2-4.1 27-32 books * _ _ _ _ _ ¶
"""
TSV = "\n".join(r if r[:1] == "#" else r.replace(" ", "\t").rstrip("¶") for r in TSV.split("\n"))


def saved(folder, text=TSV):
    (folder / "a.tsv").write_text(text, encoding="utf-8")
    return folder / "a.tsv"


def test_slots_stacks_parts_of_tokens_and_utf_16(tmp_path, caplog):
    (record,) = read(saved(tmp_path), layer="Event:kind", complete=True)
    assert record.text == "😀 Zoë came\nShe sold\noff e_books" and record.complete
    assert marked(record) == [
        "😀 Zoë [came](@?) She sold off e_books",
        "😀 Zoë came She [sold](@Go) off e_books",
        "[😀 Zoë](Agent) came [She](Seller) [sold off](@Sell_it) e_[books](Goods)",
    ]
    assert record.frames[2].keys == {"attributes": {"sure": "yes"}}
    assert "outside their target's sentence (kept, but not learned) (1)" in caplog.text
    write([record], tmp_path / "b.tsv")
    assert "#T_SP=webanno.custom.Event|ROLE_" in (tmp_path / "b.tsv").read_text("utf-8")
    assert marked(read(tmp_path / "b.tsv")[0]) == marked(record)


def test_a_choice_is_asked_for_and_a_missing_layer_named(tmp_path, caplog):
    with pytest.raises(SemisrlError, match="--layer Event:FEATURE, of: kind, sure"):
        read(saved(tmp_path))
    (record,) = read(saved(tmp_path), layer="Evnt", complete=True)
    assert not (record.frames or record.complete)
    assert "no layer Evnt" in caplog.text and "it has Arg, Event, Next" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("TSV 3.3", "TSV 2", "tsv:1: not WebAnno TSV 3"),
        ("3-6", "2-5", "tsv:10: the text has 'Zo' at these offsets|tsv:10: .*UTF-16"),
        ("\tShe\t*", "\tShe", "tsv:15: the header's layers need 9 columns"),
        ("1-1[3]|", "1-1[7]|", r"tsv:16: no annotation is '1-1\[7\]'"),
        ("12-15", "1999999999-2000000002", "tsv:15: a sentence must begin from 0 to"),
    ],
)
def test_errors_have_their_line(tmp_path, old, new, message):
    with pytest.raises(SemisrlError, match=message):
        read(saved(tmp_path, TSV.replace(old, new)), layer="Event:kind")


def test_the_features_of_fillers_are_kept_and_unused_ones_counted(tmp_path, caplog):
    typed = TSV.replace("Arg|\n", "Arg|kind\n").replace("She\t*", "She\tPER")
    (record,) = read(saved(tmp_path, typed.replace("came\t_", "came\tX")), layer="Event:kind")
    assert record.frames[2].roles[0].keys == {"type": "PER"}
    assert "as they fill no role (1)" in caplog.text


def test_new_files_use_the_built_in_layers(tmp_path):
    line = "? 😀 [Ann](Theme) [went](@Go_away) [off](@Go_away)"
    write(records(line), tmp_path / "a.tsv")
    lines = (tmp_path / "a.tsv").read_text("utf-8").split("\n")
    assert lines[1].endswith("semantics.type.SemArg|") and lines[3:5] == ["", ""]
    assert lines[8] == "1-3\t7-11\twent\t_\tC-V;Theme[1]\t1-4[2];1-2[3]\t? Go\\_away[1]\t"
    assert marked(read(tmp_path / "a.tsv")[0]) == [line]


def test_real_files(data, tmp_path, caplog):
    found = read(sorted((data / "roles" / "webanno").glob("*.tsv")))
    assert [line for record in found for line in marked(record)] == [
        "[This](@SimpleSlotHost) [is](pr1) [a](pr2) test .",
        "[This](@SimpleSlotHost) is a test .",
        "[[This](@SimpleSlotHost)](pr1) is a test .",
        "[This](@SimpleLinkHost) [is a](p1) [test .](p2)",
        "[This](@SimpleLinkHost) [[is a](p2)](p1) test .",
        "[He](@SimpleLinkHost) [loves](p1) her . She loves [him](p2) not .",
        "[This](@SimpleLinkHost) [is](p1) [a](p1) test .",
        "[This](@FlexLinkHost) is a test .",
        "This is a test .",
    ]
    assert "their target has no words" in caplog.text
    write(found, tmp_path / "again", format="webanno")
    assert read(tmp_path / "again") == found


def test_inception_gets_no_empty_document_and_no_separator_after_a_backslash(tmp_path, caplog):
    given = [{"text": " "}, *records(line := r"[Ann](A\\) [left](@Go\\) [us](B)")]
    write(given, tmp_path / "all", format="webanno")
    (file,) = (tmp_path / "all").iterdir()
    assert "A\\\\ ;B[1]" in file.read_text() and marked(read(file)[0]) == [line]
    assert "Records with no text" in caplog.text
    with pytest.raises(SemisrlError, match="an empty document"):
        write(given[:1], tmp_path / "a.tsv")
