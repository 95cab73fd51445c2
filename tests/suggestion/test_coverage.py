import gc
import weakref

import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_semisrl.suggestion.coverage import Shortlist
from spacy_semisrl.syntax.lexicon import PredicateInstance, PredicateType
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree

from support import tree_doc

VOCAB = spacy.blank("xx").vocab
SLOTS = ("nsubj", "obj", "ccomp", "xcomp")


def instance(number, slots):
    words = "".join(f" w{number}/w/NOUN/0/{slot}" for slot in slots)
    tree = DependencyTree(tree_doc(f"go/go/VERB/0/root{words}", VOCAB), choose_scheme("ud", (), ""))
    return PredicateInstance(tree, PredicateType("go", "v"), (0,))


@given(st.lists(st.sampled_from(SLOTS), min_size=1, max_size=8), st.integers(1, 5))
def test_as_many_as_asked_and_the_commonest_slot_first(slots, size):
    shortlist = Shortlist(size)
    for number, slot in enumerate(slots):
        shortlist.add(instance(number, [slot]))
    chosen = [best.tree.labels[1] for best in shortlist.best()]
    assert len(chosen) == min(size, len(slots))
    assert slots.count(chosen[0]) == max(map(slots.count, slots))
    # A slot would have to be eleven times as common as another to be shown twice before it.
    assert len(set(chosen)) == min(size, len(set(slots)))


def test_a_long_stream_keeps_few_instances_and_follows_what_becomes_common():
    shortlist, docs = Shortlist(2), []
    for number in range(2000):
        added = instance(number, ["nsubj", "ccomp"] if number >= 700 else ["nsubj"])
        shortlist.add(added)
        docs.append(weakref.ref(added.tree.doc))
    gc.collect()
    assert sum(doc() is not None for doc in docs) < 70
    assert [best.tree.labels[1:] for best in shortlist.best()] == [["nsubj", "ccomp"], ["nsubj"]]
