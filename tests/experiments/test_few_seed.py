import json

import pytest

from spacy_semisrl import SemisrlError, experiment, read
from spacy_semisrl.data.records import sentence_key
from spacy_semisrl.experiments.draws import Exemplars

from support import ROOT

CONFIG = (ROOT / "spacy_semisrl/configs" / "few-seed.cfg").read_text()


@pytest.fixture(scope="module")
def part_of_framenet(data, tmp_path_factory):
    release = tmp_path_factory.mktemp("framenet")
    (release / "lu").mkdir()
    for file in sorted((data / "framenet_v17" / "lu").glob("*.xml"))[::12]:
        (release / "lu" / file.name).symlink_to(file)
    return release


def test_no_test_sentence_leaks_and_no_lemma_is_in_both_sets(part_of_framenet):
    exemplars = Exemplars(read(part_of_framenet))
    dev, draw, again = (
        exemplars.draw(0, word_class="v", lemmas=50, lemma_set=name)
        for name in ("dev", "test", "test")
    )
    test, seeds, pool = (
        {sentence_key(record.text) for record in part}
        for part in (draw.test, draw.seeds(1000), draw.pool)
    )
    assert min(map(len, (test, seeds, pool))) > 100
    assert not test & seeds and not test & pool and not seeds & pool
    assert 0.18 < len(test) / len(test | seeds) < 0.22
    assert draw == again
    assert not dev.training.keys() & draw.training.keys()


def test_both_presets_learn_from_five_seeds(part_of_framenet, tmp_path):
    small = (
        CONFIG.replace("= 100", "= 50").replace("[0, 1, 2]", "[0]").replace('= "test"', '= "dev"')
    )
    (tmp_path / "small.cfg").write_text(small.replace('["v", "n"]', '["v"]'))
    results = experiment(tmp_path / "small.cfg", tmp_path, framenet=part_of_framenet)
    assert json.loads((tmp_path / "results.json").read_text()) == results
    f1 = {(row["preset"], row["neighbours"]): row["f1"] for row in results["means"]}
    assert min(f1["fast", 0], f1["fast", 2]) > 58
    assert min(f1["paper", 0], f1["paper", 2]) > 48
    assert results["runs"][-1]["training_frames"] > results["runs"][0]["training_frames"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("seeds = [5]", "seeds = 5", "seeds has 5, but it should be a valid list"),
        ("seeds = [5]", "seeds = [0]", "greater than 0"),
        ("seeds = [5]", "seed = [5]", "'seeds' is missing\n.*no setting 'seed'"),
        ("[few_seed]", "[other]", "no block"),
    ],
)
def test_mistakes_in_the_config_are_named(tmp_path, old, new, cause):
    (tmp_path / "bad.cfg").write_text(CONFIG.replace(old, new))
    with pytest.raises(SemisrlError, match=rf"bad\.cfg: .*{cause}"):
        experiment(tmp_path / "bad.cfg", framenet=tmp_path)
