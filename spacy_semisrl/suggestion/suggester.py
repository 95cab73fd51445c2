"""From raw text to the sentences most worth annotating."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, islice

from ..corpus.annotations import scheme_of
from ..corpus.base_pipeline import BasePipeline
from ..corpus.raw_text import RawText, passage_trees
from ..corpus.sentences import passage_of
from ..data.records import Record, sentence_key
from ..syntax.examples import TrainingSet
from ..syntax.lexicon import Lexicon, PredicateInstance, PredicateType, predicates_at
from ..syntax.scheme import DependencyScheme
from ..syntax.tree import DependencyTree
from ..util.diagnostics import Diagnostics, logger
from .coverage import Shortlist
from .lemmas import Lemma, name_of
from .new_verbs import LexiconExpander

# A proposed verb's sentences are chosen from this many passages, which are parsed again.
_PASSAGES_OF_A_VERB = 100
_TREES_FOR_THE_SCHEME = 200
_NOT_FOUND = (
    "Lemmas that the raw text does not have; each must be one base form, such as sue.v, "
    "in the language of --base"
)
_EXHAUSTED = "Lemmas with no sentence left in the raw text that the seeds' files do not have"


def scheme_of_text(base: BasePipeline, text: RawText, name: str) -> DependencyScheme:
    """Return the scheme where there is no seed. With no parser, the text's first trees decide."""
    first = () if base.labels else islice(text.read(again=True), _TREES_FOR_THE_SCHEME)
    return scheme_of(list(base.parse(first)), base, name)


class Suggester:
    """Chooses `size` instances of each lemma, outside the sentences whose keys are `excluded`."""

    def __init__(
        self, base: BasePipeline, seeds: TrainingSet, size: int, excluded: Collection[str]
    ) -> None:
        self._base = base
        self._seeds = seeds
        self._size = size
        self._excluded = excluded

    def choose(
        self, lemmas: Sequence[Lemma], text: RawText, new_verbs: int, diagnostics: Diagnostics
    ) -> list[tuple[Lemma, PredicateInstance]]:
        """Return the instances to annotate, with those of `new_verbs` proposals for each frame."""
        scheme, lexicon = self._seeds.scheme, self._lexicon(lemmas)
        if not new_verbs:
            return self._choose(lemmas, text.trees(self._base, scheme, lexicon), diagnostics)
        expander = LexiconExpander(self._base.nlp.vocab, self._seeds)
        passages: dict[PredicateType, list[Record]] = {}
        trees = _counted(text.trees(self._base, scheme, None), expander, passages)
        chosen = self._choose(lemmas, trees, diagnostics)
        proposals = expander.proposals(new_verbs, lexicon.predicates)
        proposed = [Lemma(name_of(v), frozenset([v]), frame) for v, frame in proposals.items()]
        proposed.sort(key=lambda lemma: lemma.frame or "")
        their_passages = {id(passage): passage for verb in proposals for passage in passages[verb]}
        trees = passage_trees(self._base, their_passages.values(), scheme)
        added = self._choose(proposed, trees, Diagnostics())
        _log_proposals(dict.fromkeys(lemma for lemma, _ in added))
        return chosen + added

    def _lexicon(self, lemmas: Sequence[Lemma]) -> Lexicon:
        """Return a lexicon of the lemmas and the seeds, so that "give up" is no "give" here."""
        known = Lexicon.of(self._seeds.examples)
        wanted = {predicate for lemma in lemmas for predicate in lemma.predicates}
        needs = known.needs if self._seeds.examples else ()
        return Lexicon(wanted | known.predicates, known.bare, needs)

    def _choose(
        self, lemmas: Sequence[Lemma], trees: Iterable[DependencyTree], diagnostics: Diagnostics
    ) -> list[tuple[Lemma, PredicateInstance]]:
        # Of two lemmas with one predicate, as "sue" and "sue.v" are, the first has it.
        owners = {predicate: lemma for lemma in lemmas[::-1] for predicate in lemma.predicates}
        shortlists = {lemma: Shortlist(self._size) for lemma in lemmas}
        shortlist_of = {predicate: shortlists[lemma] for predicate, lemma in owners.items()}
        for seed in self._seeds.with_known_roles():
            predicates = predicates_at(seed.tree, seed.target, seed.frame.lemma)
            if known := next((p for p in predicates if p in shortlist_of), None):
                shortlist_of[known].add_annotated(PredicateInstance(seed.tree, known, seed.target))
        lexicon = self._lexicon(lemmas)
        attested = set(Lexicon.of(self._seeds.examples).predicates)
        for tree in trees:
            for instance in lexicon.find(tree):
                attested.add(instance.predicate)
                is_wanted = instance.predicate in shortlist_of
                if is_wanted and sentence_key(instance.sentence.text) not in self._excluded:
                    shortlist_of[instance.predicate].add(instance)
        chosen = []
        for lemma, shortlist in shortlists.items():
            instances = shortlist.best()
            if not instances and any(owners[predicate] is lemma for predicate in lemma.predicates):
                is_spelled_right = not lemma.predicates.isdisjoint(attested)
                diagnostics.add(_EXHAUSTED if is_spelled_right else _NOT_FOUND, lemma.name)
            elif 0 < len(instances) < self._size:
                detail = f"{len(instances)} of {self._size}"
                diagnostics.add(
                    "Lemmas with too few new sentences in the raw text", lemma.name, detail
                )
            chosen += [(lemma, instance) for instance in instances]
        return chosen


def _counted(
    trees: Iterable[DependencyTree],
    expander: LexiconExpander,
    passages: dict[PredicateType, list[Record]],
) -> Iterator[DependencyTree]:
    """Yield the trees, counting their verbs and keeping some passages of each new one."""
    for tree in trees:
        for verb in expander.count_verbs(tree):
            if len(kept := passages.setdefault(verb, [])) < _PASSAGES_OF_A_VERB:
                kept.append(passage_of(tree.doc))
        yield tree


def _log_proposals(proposed: Collection[Lemma]) -> None:
    for frame, lemmas in groupby(proposed, lambda lemma: lemma.frame):
        logger.info(f"Proposed for {frame}: {', '.join(lemma.name for lemma in lemmas)}")
    if not proposed:
        logger.warning("No new verb of the raw text is common enough, or like a verb of the seeds")
