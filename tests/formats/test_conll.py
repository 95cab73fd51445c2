import pytest

from spacy_semisrl import Record, SemisrlError, convert, read, write
from spacy_semisrl.data.records import sentence_key

from support import marked, records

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
        ("\t", ",", ":3: a row needs 10 columns"),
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


def rows(text):
    return "\n".join(r if r[:1] == "#" else r.replace(" ", "\t") for r in text.split("\n"))


def read_rows(tmp_path, text):
    (tmp_path / "a.conll").write_text(rows(text), encoding="utf-8")
    return read(tmp_path / "a.conll")


def test_conll_2009_with_predicted_columns_and_two_roles_on_a_word(tmp_path):
    (record,) = read_rows(
        tmp_path,
        """1 men _ man _ NNS nom|pl _ _ 0 _ ROOT _ _ A0|A1
2 who _ who _ WP _ _ _ 3 _ SBJ _ _ R-A0
3 shave _ shave _ VBP _ _ _ 1 _ NMOD Y shave.01 _""",
    )
    assert marked(record) == ["[[men](A1)](A0) [who](R-A0) [shave](@shave.01)"]
    assert record.complete and record.details["tree"]["heads"] == [0, 2, 0]
    write([record], tmp_path / "b.conll")
    assert (tmp_path / "b.conll").read_text().strip() == (tmp_path / "a.conll").read_text()


def test_the_input_of_the_shared_task_has_targets_to_name(tmp_path):
    (record,) = read_rows(tmp_path, "1 Go go go VB VB _ _ 0 0 ROOT ROOT Y _")
    assert marked(record) == ["[Go](@?)"]


def test_latvian_copies_of_a_sentence_are_one_record_with_its_own_spacing(tmp_path):
    copy = """# sent_id = s1
# text = Es eju, dziedu.
1 Es es PRON _ _ 2 nsubj _ _ _ {}
2 eju iet VERB _ _ 0 root _ {} _
3 , , PUNCT _ _ 4 punct _ _ _ _
4 dziedu dziedāt VERB _ _ 2 conj _ {} _
5 . . PUNCT _ _ 2 punct _ _ _ _

"""
    copies = copy.format("Theme", "Y Go", "_ _") + copy.format("Singer", "_ _", "Y Sing")
    bare, record = read_rows(tmp_path, copy.format("_", "_ _", "_ _").replace("s1", "s0") + copies)
    assert marked(record) == [
        "[Es](Theme) [eju](@Go), dziedu.",
        "[Es](Singer) eju, [dziedu](@Sing).",
    ]
    assert not (bare.complete or record.complete or bare.frames)


def test_universal_propositions_of_other_languages_and_of_version_2(tmp_path):
    (record,) = read_rows(
        tmp_path, "1 Er er PRON _ _ 2 nsubj _ _ A0\n2 geht gehen VERB _ _ 0 root Y go.01 _"
    )
    assert marked(record) == ["[Er](A0) [geht](@go.01)"] and record.complete
    (record,) = read_rows(
        tmp_path,
        """# global.columns = ID FORM UP:PRED UP:ARGHEADS UP:ARGSPANS
1 Der _ _ _
2 Mann _ _ _
3 geht go.01 A0:2 A0:1-2""",
    )
    assert marked(record) == ["[Der Mann](A0) [geht](@go.01)"]
    assert record.frames[0].roles[0].head == (4, 8)


def test_a_file_with_no_documents_is_split_by_sentence(tmp_path, caplog):
    sentence = "1 Er er PRON _ _ 2 nsubj _ _ A0\n2 ging{} gehen VERB _ _ 0 root Y go.01 _\n\n"
    whole = read_rows(tmp_path, "".join(sentence.format(number % 100) for number in range(110)))
    parts = [read(tmp_path / "a.conll", part=part) for part in ("train", "dev", "test")]
    texts = [{record.text for record in part} for part in parts]
    assert sum(map(len, parts)) == len(whole) and sum(map(len, texts)) == 100
    assert len(texts[0]) > len(texts[2]) > len(texts[1]) > 0 and "by sentence" in caplog.text


def test_a_latvian_file_with_no_frame_is_not_complete(tmp_path):
    record = Record(
        "Es eju.",
        details={
            "tree": {
                "words": ["Es", "eju", "."],
                "heads": [1, 1, 1],
                "deps": ["nsubj", "root", "punct"],
            }
        },
    )
    write([record], tmp_path / "a.conll2009", format="latvian")
    (found,) = read(tmp_path / "a.conll2009")
    assert (found.text, found.complete) == ("Es eju.", False)


def test_open_sesame(tmp_path):
    (record,) = read_rows(
        tmp_path,
        """1 The _ the dt DT 7 _ _ _ _ _ _ _ B-Theme
2 men _ man nns NNS 7 _ _ _ _ _ _ _ I-Theme
3 left _ leave vvd VBD 7 _ _ _ _ _ leave.v Departing O
4 home _ home nn NN 7 _ _ _ _ _ _ _ S-Source""",
    )
    assert marked(record) == ["[The men](Theme) [left](@Departing) [home](Source)"]
    assert record.frames[0].lemma == "leave.v" and not record.complete


def test_an_empty_node_may_be_a_predicate_or_fill_a_role(tmp_path, caplog):
    (record,) = read_rows(
        tmp_path,
        """0.1 she _ _ _ _ _ _ 1:nsubj _ _ ARG0 _
1 sings sing VERB _ _ 0 root _ _ sing.01 V _
1.1 does _ _ _ _ _ _ 1:conj _ do.01 _ V""",
    )
    assert marked(record) == ["[sings](@sing.01)[](ARG0)"] and "empty node" in caplog.text


def test_heads_become_phrases_and_phrases_heads(tmp_path):
    lines = [
        "[The old farmer](Seller) [sold](@Sale) [a boat](Goods) [to his neighbour](Buyer).",
        "[The man](Buyer) who [bought](@Buy) [it](Goods) left.",
    ]
    convert(records(*lines), tmp_path / "a.conllu")
    assert marked(read(tmp_path / "a.conllu")[0]) == [
        "The old [farmer](Seller) [sold](@Sale) a [boat](Goods) [to](Buyer) his neighbour."
    ]
    convert(tmp_path / "a.conllu", tmp_path / "b.jsonl", spans="phrase")
    assert [marked(record)[0] for record in read(tmp_path / "b.jsonl")] == lines
    convert(tmp_path / "b.jsonl", tmp_path / "c.jsonl", spans="head")
    assert "to his [neighbour](Buyer)" in marked(read(tmp_path / "c.jsonl")[0])[0]
    convert(tmp_path / "c.jsonl", tmp_path / "d.jsonl", spans="phrase")
    assert read(tmp_path / "d.jsonl") == read(tmp_path / "b.jsonl")
    with pytest.raises(SemisrlError, match="only a tree shows"):
        write(records(*lines), tmp_path / "e.conllu")


def test_a_record_of_two_sentences_is_cut_and_the_losses_are_reported(tmp_path, caplog):
    convert(records("[Ann](Theme) came.\t[She](Agent) [left](@Go)."), tmp_path / "a.conllu")
    first, second = read(tmp_path / "a.conllu")
    assert (marked(first), marked(second)) == (["Ann came."], ["[She](Agent) [left](@Go)."])
    assert "another sentence" in caplog.text and not (first.complete or second.complete)


def test_real_files_come_back_as_they_were(data, tmp_path):
    latvian = sorted((data / "roles" / "latvian").glob("*.conll2009"))
    for path in *latvian, data / "roles" / "up-english" / "en_ewt-up-dev.conllu":
        write(path, tmp_path / "between.jsonl")
        write(tmp_path / "between.jsonl", tmp_path / path.name)
        assert read(tmp_path / path.name) == read(path)
    for path in latvian:
        assert (tmp_path / path.name).read_text("utf-8").split() == path.read_text("utf-8").split()
    assert sum(len(record.frames) for record in read(latvian)) == 61
    (record,) = read(data / "roles" / "open-sesame" / "sample.fn1.7.train.conll")
    assert marked(record)[0].startswith("[During](@Temporal_collocation) [this period](Landmark_p")


def test_workers_give_the_same_trees_and_entities_can_be_left_out(tmp_path, base):
    given = records("[Google](Buyer) [bought](@Buy) it.", "")
    convert(given, tmp_path / "a.jsonl", base=base)
    convert(given, tmp_path / "b.jsonl", base=base, workers=2, entities=False)
    (first, empty), without = read(tmp_path / "a.jsonl"), read(tmp_path / "b.jsonl")
    assert first.details["tree"].pop("ents")[0] == "B-ORG" and without == [first, empty]
