import pytest

from spacy_semisrl import SemisrlError, read
from spacy_semisrl.records import sentence_key

from support import marked

ROWS = """\
# newdoc id = a
# sent_id = a-1
1 Ann Ann PROPN NNP _ 2 nsubj _ _ _ ARG0 ARG0
2 gave give VERB VBD _ 0 root _ _ give_up.08 V _
3 up up ADP RP _ 2 compound:prt _ _ _ C-V _
3.1 gave _ _ _ _ _ _ _ _
4-5 singing. _ _ _ _ _ _ _ _
4 singing sing VERB VBG _ 2 xcomp _ _ sing.01 ARG1 V
5 . . PUNCT . _ 2 punct _ _ _ C-ARG1 _

# propbank = no-up
1 Go go VERB VB _ 0 root _ _ _ _

1 Yes yes INTJ UH _ 0 root _ _ _
"""
CONLLU = "\n".join(r if r[:1] == "#" else r.replace(" ", "\t") for r in ROWS.split("\n"))


@pytest.mark.parametrize("ending", ["\n", " \r\n", "\n\n"])
def test_senses_roles_and_trees_are_read(tmp_path, ending):
    (tmp_path / "a.conllu").write_bytes(CONLLU.replace("\n", ending).encode("utf-8-sig"))
    first, unannotated, empty = read(tmp_path / "a.conllu")
    assert marked(first) == [
        "[Ann](ARG0) [gave](@give_up.08) [up](@give_up.08) [singing](ARG1)[.](+ARG1)",
        "[Ann](ARG0) gave up [singing](@sing.01).",
    ]
    assert first.keys == {"id": "a-1", "document": "a"}
    assert first.details["tree"]["heads"] == [1, 1, 1, 1, 1]
    assert [record.complete for record in (first, unannotated, empty)] == [True, False, True]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tARG0\tARG0", "\tARG0", ":3: the sentence has 2 predicates"),
        ("3\tup", "4\tup", ":5: expected word 3"),
        ("\t0\troot", "\t_\troot", ":4: expected word 2, with its form and its head"),
        ("\t", " ", ":3: a row needs 10 columns"),
    ],
)
def test_a_broken_row_has_its_line(tmp_path, old, new, message):
    (tmp_path / "a.conllu").write_text(CONLLU.replace(old, new))
    with pytest.raises(SemisrlError, match=message):
        read(tmp_path / "a.conllu")


def test_the_parts_of_universal_propositions_share_no_document_and_no_sentence(data):
    path = data / "roles" / "up-english" / "en_ewt-up-dev.conllu"
    parts = [read(path, part=part) for part in ("train", "dev", "test")]
    documents = [{record.keys["document"] for record in part} for part in parts]
    assert sum(map(len, documents)) == len(set().union(*documents))
    sentences = [{sentence_key(record.text) for record in part} for part in parts]
    whole = read(path)
    assert sum(map(len, sentences)) == len({sentence_key(record.text) for record in whole})
    assert (len(whole), sum(len(record.frames) for record in whole)) == (2002, 4977)
