"""What a pronoun or a phrase such as "the company" stands for.

The clusters of a coreference component decide, if the Doc has any, and otherwise the rules do.
"""

from bisect import bisect_left
from functools import cached_property

from spacy.tokens import Span

from ..syntax.event_words import ReferentWords
from ..syntax.phrases import SpanStyle, words_of
from ..syntax.structure import Structure, collapse
from ..syntax.tree import DependencyTree
from .agreement import Agreement
from .antecedents import AntecedentRules

# The keys of doc.spans under which spaCy's span_resolver and coref put a cluster each
_CLUSTER_PREFIXES = ("coref_clusters_", "coref_head_clusters_")
# How many mentions of a cluster are looked at on each side, which keeps long texts linear
_MAX_MENTIONS = 50


class ReferentFinder:
    """Finds the referents of the words of one tree."""

    def __init__(self, tree: DependencyTree, words: ReferentWords) -> None:
        self._tree = tree
        self._agreement = Agreement(tree, words)
        self._rules = AntecedentRules(self._agreement)

    def referent(self, word: int) -> Span | None:
        """Return the phrase that the head word of a filler stands for, or None."""
        agreement = self._agreement
        if not agreement.pronoun(word) and not agreement.is_description(word):
            return None
        if self._clusters is not None:
            return self._from_cluster(word, self._clusters.get(word, []))
        first = self._rules.first_mention(word)
        return None if first == word or agreement.pronoun(first) else self._phrase(first, word)

    @cached_property
    def _clusters(self) -> dict[int, list[Span]] | None:
        """For each mention's head, the mentions of its cluster. None if the Doc has no clusters."""
        for prefix in _CLUSTER_PREFIXES:
            clusters = [
                sorted(group, key=lambda span: span.root.i)
                for key, group in self._tree.doc.spans.items()
                if key.startswith(prefix)
            ]
            if clusters:
                return {span.root.i: cluster for cluster in clusters for span in cluster}
        return None

    def _from_cluster(self, word: int, cluster: list[Span]) -> Span | None:
        """Return the nearest name in a word's cluster, or else the nearest full noun phrase.

        Earlier mentions come first, and later ones count only in the same sentence.
        """
        tree, agreement = self._tree, self._agreement
        at = bisect_left(cluster, word, key=lambda mention: mention.root.i)
        end = tree.doc[word].sent.end
        earlier = reversed(cluster[max(at - _MAX_MENTIONS, 0) : at])
        later = (m for m in cluster[at + 1 : at + _MAX_MENTIONS] if m.end <= end)
        nouns = [m for m in (*earlier, *later) if tree.word_class(m.root.i) == "n"]
        if not agreement.pronoun(word):
            nouns = [m for m in nouns if not agreement.is_description(m.root.i)]
        if not nouns:
            return None
        best = min(
            nouns, key=lambda m: (tree.pos[m.root.i] != "PROPN", agreement.is_description(m.root.i))
        )
        return self._phrase(best.start, word) if len(best) == 1 else tree.doc[best.start : best.end]

    def _phrase(self, head: int, anaphor: int) -> Span:
        """Return a word's noun phrase, without the anaphor and without what commas set off."""
        tree = self._tree
        structure = Structure(tree, anaphor, (anaphor,), False, [])
        (words,) = words_of(structure, collapse(tree, head), SpanStyle("mention"))
        return tree.doc[words.start : words.stop]
