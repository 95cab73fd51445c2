import gc
import os
from pathlib import Path

import pytest
import spacy
from hypothesis import settings

import spacy_semisrl
from spacy_semisrl import treebank

import browsers
from release import write_small_framenet
from support import EXAMPLE
from trees import ENGLISH

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# With models and corpora in memory, the usual pace of collection takes much of the time.
gc.set_threshold(50_000, 20, 20)
# These start a browser, or train a neural network.
SLOW_FIXTURES = {"tab", "chromium", "firefox", "benepar_model", "encoder"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        needs_corpus = "data" in item.fixturenames and not hasattr(item.function, "hypothesis")
        if needs_corpus or not SLOW_FIXTURES.isdisjoint(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["SEMISRL_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def base():
    """en_core_web_md, which no test may change."""
    return spacy.load("en_core_web_md")


@pytest.fixture
def nlp(base):
    """en_core_web_md, from which the components that a test adds are removed again."""
    names = list(base.component_names)
    yield base
    for name in set(base.component_names) - set(names):
        base.remove_pipe(name)


@pytest.fixture(scope="session")
def german():
    return spacy.load("de_core_news_sm")


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The folder of a pipeline trained on the example."""
    folder = tmp_path_factory.mktemp("trained") / "deals"
    spacy_semisrl.train(EXAMPLE / "seeds.roles", folder, text=EXAMPLE / "raw.txt", name="deals")
    return folder


@pytest.fixture(scope="session")
def deals(trained):
    return spacy.load(trained)


@pytest.fixture(scope="session")
def small_framenet(tmp_path_factory):
    return write_small_framenet(tmp_path_factory.mktemp("small_framenet"))


@pytest.fixture(scope="module")
def chromium():
    with browsers.chromium() as new_tab:
        yield new_tab


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    with browsers.firefox(tmp_path_factory.mktemp("firefox")) as new_tab:
        yield new_tab


@pytest.fixture
def tab(request):
    """A tab in the browser that the test or SEMISRL_BROWSER names, and otherwise in Chromium."""
    name = getattr(request, "param", os.environ.get("SEMISRL_BROWSER", "chromium"))
    with request.getfixturevalue(name)() as tab:
        yield tab


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("SEMISRL_DATA"):
        pytest.skip("SEMISRL_DATA does not name a folder of real corpora (docs/development.md)")
    return Path(os.environ["SEMISRL_DATA"])


@pytest.fixture(scope="session")
def benepar_model(tmp_path_factory):
    """The folder of a real model that reads characters, and knows its few trees by heart."""
    folder = tmp_path_factory.mktemp("benepar") / "model"
    treebank.train(ENGLISH, folder, dev=ENGLISH, steps=100, workers=1)
    return folder
