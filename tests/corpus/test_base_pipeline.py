from spacy_semisrl import Record
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.formats.docbin import with_tree


def test_entities_are_kept_with_a_tree_and_found_for_one_that_lacks_them(base):
    pipeline, record = BasePipeline(base), Record("Google bought Bolt for $5 million in August.")

    def entities(record):
        ((_, doc),) = pipeline.parse([record])
        return [(entity.text, entity.label_) for entity in doc.ents]

    assert {("$5 million", "MONEY"), ("August", "DATE")} <= set(entities(record))
    stored = with_tree(*next(pipeline.parse([record])))
    stored.details["tree"]["ents"][0] = "B-MINE"
    assert entities(stored)[0] == ("Google", "MINE")
    del stored.details["tree"]["ents"]
    assert entities(stored) == entities(record)
