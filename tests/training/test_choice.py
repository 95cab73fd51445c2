"""The blocks `frame_model` and `role_model`, and how `method` becomes them."""

import logging
from collections import Counter
from dataclasses import dataclass, replace
from itertools import product

import pytest
import spacy

from spacy_semisrl import Role, SemisrlError, evaluate, train
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.models import FrameModel, Lexicon, RoleModel
from spacy_semisrl.training.builtin import CorpusFrames, CorpusRoles, SeedsRoles, SVMRoles
from spacy_semisrl.training.choice import LabelerSettings, Models, choose_models
from spacy_semisrl.training.sources import TrainingSources
from spacy_semisrl.util.diagnostics import Diagnostics

from release import write_release
from support import on_tree, summary, tree_doc

SVM_ROLES = {"@misc": "semisrl.SVMRoleModel.v1"}


def tree(who, what, verb="take"):
    return f"{who}/{who}/NOUN/1/nsubj {verb}/{verb}/VERB/1/root {what}/{what}/NOUN/1/obj"


SEEDS = [
    on_tree(f"[{who}](Agent) [take](@Taking) [{what}](Theme)", tree(who, what))
    for who, what in product(("Ann", "Bob", "Eve"), ("tea", "jam", "oil"))
]
FOUND = [("Taking", [("Agent", "Max"), ("Theme", "ink")])]


def learn(factory="role_labeler", seeds=SEEDS, definitions=None, **config):
    nlp = spacy.blank("xx")
    nlp.add_pipe(factory, config=config).initialize(nlp=nlp, seeds=seeds, definitions=definitions)
    return nlp


def found(nlp, verb="take"):
    return summary(nlp(tree_doc(tree("Max", "ink", verb), nlp.vocab)))


def names(nlp, component="role_labeler"):
    block = nlp.config["components"][component]
    return [block.get(key) and block[key]["@misc"] for key in ("frame_model", "role_model")]


@dataclass
class RolesByLabel(RoleModel):
    """Gives each dependent of a target the role that its label had most often in that frame."""

    roles: dict[str, dict[str, str]]
    score: float

    @property
    def inventory(self):
        return {frame: set(roles.values()) for frame, roles in self.roles.items()}

    def predict(self, text, targets, threshold=None):
        return [self._roles(target) if target.frame in self.roles else None for target in targets]

    def _roles(self, target):
        doc, roles = target.tree.doc, self.roles[target.frame]
        return tuple(
            Role(roles[word.dep_], (doc[word.i : word.i + 1],), self.score, word)
            for word in doc[target.words[0]].children
            if word.dep_ in roles
        )

    def to_state(self):
        return {"by_label": self.roles}


@spacy.registry.misc("toy.RolesByLabel.v1")
@dataclass
class RolesByLabelTrainer:
    score: float = 1.0

    def fit(self, training_set, context):
        counts = Counter(
            (example.frame.name, role.span.root.dep_, role.name)
            for example in training_set.with_roles()
            for role in example.frame.roles
        )
        roles = {}
        for (frame, label, role), _ in counts.most_common():
            roles.setdefault(frame, {}).setdefault(label, role)
        return RolesByLabel(roles, self.score)

    def load(self, state, context):
        return RolesByLabel(state["by_label"], self.score)


def test_a_role_model_from_outside_is_trained_saved_and_loaded(tmp_path):
    nlp = learn(role_model={"@misc": "toy.RolesByLabel.v1", "score": 0.25})
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert names(loaded) == ["semisrl.SeedsFrameModel.v1", "toy.RolesByLabel.v1"]
    assert found(nlp) == found(loaded) == FOUND
    (frame,) = loaded(tree_doc(tree("Max", "ink"), loaded.vocab))._.frames
    assert [role.score for role in frame.roles] == [0.25, 0.25]
    assert loaded.get_pipe("role_labeler").labels == ("Agent", "Theme")
    with pytest.raises(SemisrlError, match="no ceiling"):
        evaluate(SEEDS, SEEDS, ceiling=loaded)
    with pytest.raises(SemisrlError, match="name its registered function"):
        spacy.load(tmp_path, config={"components.role_labeler.role_model": None})


def test_initialize_refuses_a_model_that_cannot_label_its_seeds(monkeypatch):
    monkeypatch.setattr(RolesByLabel, "_roles", lambda self, target: ())
    more = [on_tree(f"[{w}](Agent) [take](@Taking) [it](Theme)", tree(w, "it")) for w in "XYZ"]
    with pytest.raises(SemisrlError, match="only 0 of 24 roles"):
        learn(seeds=SEEDS + more, role_model={"@misc": "toy.RolesByLabel.v1"})


@dataclass
class OneFrame(FrameModel):
    """Gives the same frame to every use of a seed's predicate."""

    words: Lexicon
    name: str

    @property
    def lexicon(self):
        return self.words

    @property
    def frames(self):
        return {predicate: [self.name] for predicate in self.words.predicates}

    def predict(self, text, instances, is_given, threshold=None):
        return [(instance, self.name, 1.0) for instance in instances]

    def to_state(self):
        return {"words": self.words.to_state(), "name": self.name}


@spacy.registry.misc("toy.OneFrame.v1")
class OneFrameTrainer:
    def fit(self, training_set, context):
        return OneFrame(Lexicon.of(training_set.examples), training_set.examples[0].frame.name)

    def load(self, state, context):
        return OneFrame(Lexicon.from_state(state["words"]), state["name"])


def test_a_frame_model_from_outside_works_with_the_librarys_roles(tmp_path):
    learn(method="auto", frame_model={"@misc": "toy.OneFrame.v1"}).to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert names(loaded) == ["toy.OneFrame.v1", "semisrl.SeedsRoleModel.v1"]
    assert found(loaded) == FOUND and found(loaded, "grab") == []


@pytest.mark.parametrize(
    ("method", "name"),
    [(None, "Seeds"), ("auto", "Seeds"), ("seeds", "Seeds"), ("corpus", "Corpus"), ("svm", "SVM")],
)
def test_the_saved_config_shows_the_models_and_trains_them_again(method, name, tmp_path):
    learn(method=method).to_disk(tmp_path)
    saved = spacy.util.load_config(tmp_path / "config.cfg")
    assert saved["components"]["role_labeler"]["method"] == method
    assert "classifier" not in saved["components"]["role_labeler"]
    again = spacy.util.load_model_from_config(saved)
    assert names(again) == [f"semisrl.{name}FrameModel.v1", f"semisrl.{name}RoleModel.v1"]
    again.get_pipe("role_labeler").initialize(nlp=again, seeds=SEEDS)
    state = (tmp_path / "role_labeler" / "state.msgpack").read_bytes()
    assert again.get_pipe("role_labeler").to_bytes() == state and found(again) == FOUND


def test_train_saves_each_components_model_with_its_settings(tmp_path):
    train(SEEDS, tmp_path / "out", base="blank:xx", method="corpus", folds=0)
    blocks = spacy.util.load_config(tmp_path / "out" / "config.cfg")["components"]
    assert blocks["frame_identifier"]["frame_model"] == CorpusFrames().block()
    assert blocks["role_labeler"]["role_model"]["wide_candidates"] is False
    assert blocks["role_labeler"]["frame_model"] is None


def test_models_of_two_methods_work_together_and_a_blocks_settings_count():
    def score(C):
        nlp = learn(role_model=SVM_ROLES | {"C": C})
        assert names(nlp) == ["semisrl.SeedsFrameModel.v1", "semisrl.SVMRoleModel.v1"]
        return nlp(tree_doc(tree("Max", "ink"), nlp.vocab))._.frames[0].roles[0].score

    assert score(0.001) < score(1.0)


def test_the_size_of_a_corpus_only_sets_what_the_blocks_show():
    few = TrainingSources(seeds=SEEDS).read(BasePipeline(spacy.blank("xx")), Diagnostics())
    many = replace(few, examples=few.examples * 2_300, complete=few.trees())
    frames, roles = choose_models(LabelerSettings(method="auto"), many, fit=None)
    assert frames == CorpusFrames(rivals=True)
    assert isinstance(roles, CorpusRoles) and roles.wide_candidates and roles.rich_features
    assert not roles.span_tagger
    tuned = LabelerSettings(method="auto", model=object())
    assert choose_models(tuned, replace(many, complete=[]), None).frame_model == CorpusFrames()
    assert choose_models(replace(tuned, spans="phrase"), many, None).role_model.span_tagger
    assert not choose_models(replace(tuned, spans="head"), many, None).role_model.span_tagger
    assert choose_models(tuned, few, None) == (CorpusFrames(), CorpusRoles(damped_encoder=True))


def test_what_is_chosen_never_conflicts_when_the_saved_config_is_loaded():
    few = TrainingSources(seeds=SEEDS).read(BasePipeline(spacy.blank("xx")), Diagnostics())
    few.definitions = {"Taking": object()}
    many, encoders, checked = replace(few, examples=few.examples * 2_300), (None, object()), 0
    for data, roles, model, reader, spans in product(
        (few, many), (None, SeedsRoles(), SVMRoles()), encoders, encoders, ("phrase", "mention")
    ):
        settings = LabelerSettings(
            method="auto", given=Models(None, roles), model=model, reader=reader, spans=spans
        )
        if not (settings.conflict("seeds") and settings.conflict("corpus")):
            assert replace(settings, given=choose_models(settings, data, None)).possible_methods()
            checked += 1
    assert checked > 30


def test_auto_takes_the_method_that_is_better_on_held_out_seeds(caplog):
    caplog.set_level(logging.INFO)
    words = ["".join(letters) for letters in product("bdgklmn", "aeiou", "fprstvxyz")][:300]
    # No candidate of the method "corpus" is the middle of a phrase.
    inner = [
        on_tree(
            f"Ann [take](@Taking) a [big {word}](Look) old boat",
            "Ann/Ann/NOUN/1/nsubj take/take/VERB/1/root a/a/DET/6/det big/big/ADJ/6/amod "
            f"{word}/{word}/ADJ/6/amod old/old/ADJ/6/amod boat/boat/NOUN/1/obj",
        )
        for word in words
    ]
    # Only that method guesses the sense of a verb that it has not seen.
    senses = [on_tree(f"[Bo](A0) [{v}](@{v}.01) [it](A1)", tree("Bo", "it", v)) for v in words]
    for seeds, method in (inner, "seeds"), (senses, "corpus"):
        nlp = learn(seeds=[replace(seed, complete=True) for seed in seeds], method="auto")
        assert names(nlp)[1] == f"semisrl.{method.title()}RoleModel.v1"
        assert f"Chose the method {method}" in caplog.text
    taught = [replace(s, complete=True, details=s.details | {"teacher": "llm"}) for s in senses]
    assert names(learn(seeds=taught, method="auto"))[1] == "semisrl.SeedsRoleModel.v1"


def test_own_definitions_choose_no_model_and_are_stored_whole(tmp_path):
    (path := tmp_path / "own.toml").write_text(
        '[Taking]\ndescription = "Takes."\nwords = ["grab"]\n'
        '[Taking.roles]\nAgent = "who takes"\nTheme = "what is taken"\n'
        '[Giving]\ndescription = "Gives."\n[Giving.roles]\nDonor = "who gives"\n'
    )
    learn(method="auto", definitions=path).to_disk(tmp_path / "out")
    nlp = spacy.load(tmp_path / "out")
    labeler, plain = (p.get_pipe("role_labeler") for p in (nlp, learn(method="auto")))
    assert names(nlp) == ["semisrl.SeedsFrameModel.v1", "semisrl.SeedsRoleModel.v1"]
    assert repr(labeler.annotator.lexicon.to_state()) == repr(plain.annotator.lexicon.to_state())
    assert labeler.descriptions["Giving"] == {"Donor": "who gives"}
    assert labeler.definitions["Taking"].words == ["grab"] and plain.definitions is None


def test_a_lexicon_brings_its_frame_model_and_says_so(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    release = write_release(tmp_path, {}, {"Taking": (["Agent", "Theme"], ["grab.v"])})
    nlp = learn(method="auto", definitions=release)
    assert names(nlp) == ["semisrl.CorpusFrameModel.v1", "semisrl.SeedsRoleModel.v1"]
    assert found(nlp, "grab") == FOUND and "Chose the method corpus for frames" in caplog.text
    assert names(learn(method="seeds", definitions=release))[0] == "semisrl.SeedsFrameModel.v1"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"method": "seeds", "role_model": SVM_ROLES}, 'role_model is of the method "svm"'),
        ({"method": "svm", "syntax": "constituents"}, "reads no constituents"),
        ({"role_model": SVM_ROLES, "syntax": "constituents"}, "reads no constituents"),
        ({"method": "corpus", "spans": "mention"}, "leave out --spans mention"),
        ({"syntax": "constituents", "spans": "mention"}, "constituents.*, and .*mention"),
        ({"method": "corpus", "inherited": False}, "leave out `inherited`"),
        ({"role_model": CorpusRoles(span_tagger=True).block()}, "needs the setting `model`"),
        ({"find_frames": False, "frame_model": CorpusFrames().block()}, "find_frames is false"),
        ({"role_model": SVM_ROLES | {"C": 0.0}}, "C is 0.0, but must be above 0"),
        ({"classifier": {"@misc": "semisrl.PaperClassifier.v1"}}, "no longer has the setting"),
        ({"cross_validate": False}, "no longer has the setting cross_validate"),
        ({"factory": "frame_identifier", "method": "seeds", "C": 0.2}, '"C": 0.2'),
    ],
)
def test_settings_that_conflict_are_an_error(config, message):
    with pytest.raises(SemisrlError, match=message):
        learn(**config)
