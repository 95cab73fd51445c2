"""What a release wrote must open in every later one. Never rewrite these files: add new ones.

The sentences and labels in them are model-written.
"""

from pathlib import Path

import pytest
import spacy

from spacy_semisrl import get_frames, read

from support import marked, tree_doc

VERSION_1 = Path(__file__).parent / "version-1"


@pytest.mark.parametrize("name", ["seeds.jsonl", "seeds.spacy"])
def test_annotations(name):
    records = read(VERSION_1 / name)
    assert [marked(record)[0] for record in records] == [
        "[Thieves](Agent) [took](@Taking) [money](Theme)",
        "[Children](Agent) [took](@Taking) [apples](Theme)",
        "Repairs [took](@-) weeks",
    ]
    assert records[0].details["tree"]["deps"] == ["nsubj", "root", "obj"]


@pytest.mark.parametrize(
    ("key", "scores"),
    [
        ("role_projector", [3.681, 1.35, 2.331]),
        ("frame_identifier", [0.97]),
        ("fast", [0.97, 0.879, 0.871]),
        ("paper", [0.97, 0.796, 0.753]),
    ],
)
def test_a_pipeline(key, scores):
    nlp = spacy.load(VERSION_1 / "pipeline", exclude=["tokenizer"])

    def frames(thing):
        tree = f"it/it/NOUN/1/nsubj took/take/VERB/1/root {thing}/{thing}/NOUN/1/obj"
        return get_frames(nlp(tree_doc(tree, nlp.vocab)), key)

    (frame,) = frames("coins")
    assert frame.name == "Taking"
    assert [role.name for role in frame.roles] == ["Agent", "Theme"][: len(scores) - 1]
    assert [frame.score, *(role.score for role in frame.roles)] == pytest.approx(scores, abs=2e-3)
    assert frames("months") == []
