"""The check that a model labels its own seeds. All sentences and labels are model-written."""

import pytest

from spacy_semisrl import SemisrlError
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.training.choice import LabelerSettings
from spacy_semisrl.training.self_check import check_labels_own_seeds
from spacy_semisrl.training.sources import TrainingSources
from spacy_semisrl.training.trainers import LabelerTrainer
from spacy_semisrl.util.diagnostics import Diagnostics

from support import EXAMPLE, SEEDS, records


@pytest.fixture(scope="module")
def seeds(base):
    return TrainingSources(seeds=EXAMPLE / "seeds.roles").read(BasePipeline(base), Diagnostics())


def fitted(base, seeds, method):
    trainer = LabelerTrainer(settings=LabelerSettings(method=method))
    return trainer.fit(base.vocab, seeds, Diagnostics())


@pytest.mark.parametrize("method", ["seeds", "svm", "corpus"])
def test_a_sound_model_passes_until_it_is_broken(base, seeds, method):
    labeler = fitted(base, seeds, method)
    check_labels_own_seeds(labeler, seeds)
    labeler.role_model.predict = lambda text, targets, threshold: [()] * len(targets)
    with pytest.raises(SemisrlError, match=r"finds only 0 of \d+ roles of its own seeds"):
        check_labels_own_seeds(labeler, seeds)


def test_a_few_seeds_must_give_one_hit(base):
    few = TrainingSources(seeds=records(*SEEDS[:4])).read(BasePipeline(base), Diagnostics())
    labeler = fitted(base, few, "seeds")
    check_labels_own_seeds(labeler, few)
    labeler.role_model.predict = lambda text, targets, threshold: [()] * len(targets)
    with pytest.raises(SemisrlError, match=r"finds only 0 of 1?\d roles"):
        check_labels_own_seeds(labeler, few)


def test_a_model_that_finds_no_frame_fails(base, seeds):
    labeler = fitted(base, seeds, "seeds")
    labeler.frame_model.classifier.bias = -30
    with pytest.raises(SemisrlError, match=r"finds only 0 of \d+ frames"):
        check_labels_own_seeds(labeler, seeds)
