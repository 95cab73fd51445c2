"""The columns of CoNLL-2012 and CoNLL-2005. The rows are model-written."""

import pytest

from spacy_semisrl import SemisrlError, read, write

from support import marked, records

ROWS = """\
#begin document (a/b); part 002
a/b 2 0 Ann NNP (TOP(S(NP*) - - - Bo (PERSON) (ARG0*) (ARG0*) (1)
a/b 2 1 who WP (SBAR* - - - Bo * (R-ARG0*) * -
a/b 2 2 sang VBD *) sing 01 - Bo * (V*) * -
a/b 2 3 gave VBD (VP* give 08 - Bo * * (V* -
a/b 2 4 up RP * - - - Bo * * *) -
a/b 2 5 art NN *))) art - 2 Bo * * (C-ARG0*) -

#end document
"""
LINES = [
    "[Ann](ARG0) [who](R-ARG0) [sang](@sing.01) gave up art",
    "[Ann](ARG0) who sang [gave up](@give.08) [art](+ARG0)",
]


def saved(folder, text=ROWS, name="a.v4_gold_conll"):
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize("name", ["a.v4_gold_conll", "a.conll", "a.txt"])
def test_conll_2012_comes_back_with_all_its_columns(tmp_path, caplog, name):
    (record,) = read(saved(tmp_path, name=name))
    assert marked(record) == LINES and record.complete and record.keys == {"document": "a/b"}
    write([record], tmp_path / "b.conll2012")
    assert (tmp_path / "b.conll2012").read_text().split() == ROWS.split() and not caplog.text


def test_conll_2005(tmp_path):
    write(saved(tmp_path), tmp_path / "a.conll", format="conll2005")
    assert (tmp_path / "a.conll").read_text().split("\n")[2] == "sang\t01\tsing\t(V*)\t*"
    assert marked(read(tmp_path / "a.conll")[0]) == LINES
    with pytest.raises(SemisrlError, match="paste the file of words"):
        read(saved(tmp_path, "- (A0*)\ngo (V*)\n", "a.props"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(R-ARG0*)", "(R-ARG0*", ":3: the span R-ARG0 is never closed"),
        ("(R-ARG0*)", "*)", r":3: '\*\)' is no span"),
        ("(V*)", "*", ":2: column 12 marks no"),
        ("WP ", "", ":3: this row has 13 columns"),
    ],
)
def test_errors_have_their_line(tmp_path, old, new, message):
    with pytest.raises(SemisrlError, match=message):
        read(saved(tmp_path, ROWS.replace(old, new)))


def test_prose_with_a_footnote_is_text(tmp_path):
    assert not read(saved(tmp_path, "Prices (USD*) rose", "a.txt"))[0].complete


def test_a_role_that_overlaps_its_target_is_left_out_and_named(tmp_path, caplog):
    write(records("[The [buyer](@Buy)](Buyer) of [it](Goods)"), tmp_path / "a.conll2012")
    assert marked(read(tmp_path / "a.conll2012")[0]) == ["The [buyer](@Buy) of [it](Goods)"]
    assert "overlap the target" in caplog.text
