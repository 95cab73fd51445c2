from spacy_semisrl import to_allennlp
from spacy_semisrl.formats.docbin import annotate

from support import records


def labelled(base, line):
    (record,) = records(line)
    return annotate(base(record.text), record)


def test_the_layout_has_words_tags_and_a_description(base):
    doc = labelled(base, "[The  boy](ARG0) [gave up](@give_up.07) [chess](ARG1).")
    assert to_allennlp(doc) == {
        "verbs": [
            {
                "verb": "gave",
                "description": "[ARG0: The boy] [V: gave up] [ARG1: chess] .",
                "tags": ["B-ARG0", "I-ARG0", "B-V", "I-V", "B-ARG1", "O"],
            }
        ],
        "words": ["The", "boy", "gave", "up", "chess", "."],
    }
    assert to_allennlp(base("")) == {"verbs": [], "words": []}


def test_a_further_piece_continues_its_role_and_a_sentence_stands_alone(base):
    doc = labelled(base, "Hello there. [It](ARG1) [seems](@seem.01) [to work](C-ARG1).")
    first, second = to_allennlp(doc, by_sentence=True)
    assert first["verbs"] == []
    tags = ["B-ARG1", "B-V", "B-C-ARG1", "I-C-ARG1", "O"]
    assert second["verbs"][0]["tags"] == tags


def test_nouns_are_left_out_unless_they_are_asked_for(base):
    doc = labelled(base, "We saw [their](ARG0) [purchase](@purchase.01).")
    assert [len(to_allennlp(doc, verbs_only=only)["verbs"]) for only in (True, False)] == [0, 1]
