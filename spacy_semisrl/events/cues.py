"""Finding the cues that a clause or a noun phrase has of its own: negation, modals and markers.

A cue is a range of tokens. Each method returns the first that it finds, or None.
"""

from collections.abc import Iterable

from ..syntax.event_words import StatusWords, Words
from ..syntax.structure import collapse
from ..syntax.tree import DependencyTree

_MODIFIERS = ("adverbial", "attribute", "function", "auxiliary", "other")
_BEFORE_NOUNS = ("attribute", "compound")
_LONGEST_PHRASE = 3


def cue_at(word: int) -> range:
    """Return the cue of one token."""
    return range(word, word + 1)


def first_cue(cues: Iterable[range | None]) -> range | None:
    """Return the first cue that is not None, or None."""
    return next(filter(None, cues), None)


class CueFinder:
    """Looks up a tree's words in a scheme's lists. A `chain` is what `verb_chain` returns."""

    def __init__(self, tree: DependencyTree, words: StatusWords) -> None:
        self.tree = tree
        self.words = words

    def negation(self, chain: list[int]) -> range | None:
        """Find the word that negates a predicate, or its subject, object or agent."""
        tree = self.tree
        is_verb = tree.word_class(chain[0]) == "v"
        for link in chain:
            if self._has_features(link, self.words.negative_features):
                return cue_at(link)
            for child in tree.children[link]:
                kind, cue = tree.types[child], None
                if kind in _MODIFIERS:
                    cue = self._negative_modifier(child, link)
                elif is_verb and (
                    kind in ("subject", "object") or tree.labels[child] in tree.scheme.agent
                ):
                    cue = self._negative_argument(collapse(tree, child).head)
                elif kind == "oblique":
                    cue = self._phrase_from(tree.extent(child).start, self.words.negative_phrases)
                if cue:
                    return cue
        return self._negator_before(chain[0]) if is_verb else None

    def negator(self, word: int) -> range | None:
        """Find a negator at this very token, unless it begins a phrase such as "not only"."""
        return self._negative_word(word, self.words.negators)

    def _negative_word(self, word: int, listed: Words) -> range | None:
        words = self.words
        if not (self.is_in(word, listed) or self._has_features(word, words.negative_features)):
            return None
        if self.tree.pos[word] == "INTJ" or self._phrase_from(word, words.pseudo_negation):
            return None
        return cue_at(word)

    def _negative_modifier(self, child: int, head: int) -> range | None:
        tree = self.tree
        if self.is_in(child, self.words.negative_modifiers):
            return cue_at(child)
        # In "neither buys nor sells", "nor" hangs on the first verb but negates the second.
        if tree.pos[child] == "CCONJ" and child > head:
            return None
        if cue := self.negator(child):
            is_set_off = child < head and tree.forms[child + 1] == ","  # "Like it or not, ..."
            return None if is_set_off and tree.pos[child - 1] != "AUX" else cue
        if tree.pos[child] == "ADV" and child < head:  # "no longer", "not yet"
            return first_cue(map(self.negator, tree.children[child]))
        return None

    def _negative_argument(self, noun: int) -> range | None:
        """Find the negative word of an argument such as "nobody" or "no shares"."""
        tree = self.tree
        if tree.word_class(noun) == "v":
            return None
        before = (c for c in tree.children[noun] if c < noun and tree.types[c] in _MODIFIERS)
        return self._negative_word(noun, self.words.negative_pronouns) or first_cue(
            map(self.negator, before)
        )

    def _negator_before(self, verb: int) -> range | None:
        """Find a negator right before a verb, which parsers often misattach in unusual text."""
        tree = self.tree
        if verb == 0 or tree.pos[verb - 1] == "DET" or tree.doc[verb].is_sent_start:
            return None
        return self.negator(verb - 1)

    def modality(self, chain: list[int]) -> range | None:
        """Find the modal, hedge or conditional clause that makes a predicate only possible."""
        tree, words = self.tree, self.words
        for below, link in zip([None, *chain], chain, strict=False):
            if self._has_features(link, words.possible_features) or (
                below is not None and self._is_modal(link, below)
            ):
                return cue_at(link)
            for child in tree.children[link]:
                kind = tree.types[child]
                if kind == "auxiliary" and (
                    self._is_modal(child, link)
                    or self._has_features(child, words.possible_features)
                ):
                    return cue_at(child)
                if kind in ("adverbial", "attribute") and self.is_in(child, words.hedges):
                    return cue_at(child)
                if kind in ("adverbial", "oblique") and (cue := self._future_time(child, link)):
                    return cue
                if kind in ("adverbial", "adverbial_clause") and (
                    cue := self.marker(child, words.conditions)
                ):
                    return cue
        return None

    def _future_time(self, word: int, verb: int) -> range | None:
        """Find a word's phrase if it is one like "next year", and the verb is not past."""
        tree = self.tree
        phrase = tree.extent(word)
        if len(phrase) > _LONGEST_PHRASE or tree.has_feature(verb, "Tense=Past"):
            return None
        return self._first_in([phrase], self.words.future_times)

    def is_postponed(self, chain: list[int], negator: range) -> bool:
        """Return whether a negator only says when something happens: "did not sell until May"."""
        tree, markers = self.tree, self.words.postponing_markers
        if tree.word_class(chain[0]) != "v" or tree.heads[negator.start] not in chain:
            return False
        verbs = (*chain, *(c for c in tree.children[chain[0]] if tree.types[c] == "auxiliary"))
        # "Will not sell until May" and "does not sell until May" do deny a sale for now.
        if not any(tree.has_feature(verb, "Tense=Past|VerbForm=Fin") for verb in verbs):
            return False
        later = (child for link in chain for child in tree.children[link] if child > chain[0])
        return tree.types[negator.start] == "adverbial" and any(
            self.is_in(tree.extent(child).start, markers) for child in later
        )

    def schedule(self, noun: int) -> range | None:
        """Find what sets a noun's event for later: "tomorrow's sale", "called for Monday"."""
        tree, words = self.tree, self.words
        for child in tree.children[noun]:
            phrase = tree.extent(child)
            last = phrase[-1] - (tree.labels[phrase[-1]] in tree.scheme.possessive_marker)
            if len(phrase) <= _LONGEST_PHRASE and (cue := self.phrase_to(last, words.future_times)):
                return cue
        above = [tree.heads[noun]] if tree.types[noun] in ("subject", "object") else []
        for verb in (*above, *tree.children[noun]):
            if tree.pos[verb] == "VERB" and self.is_in(verb, words.scheduling_verbs):
                hosts = (verb, noun) if verb < noun else (verb,)
                phrases = (collapse(tree, child) for host in hosts for child in tree.children[host])
                if any(
                    tree.entities[phrase.head] in ("DATE", "TIME")
                    and any(self.is_in(at, words.scheduling_markers) for at in phrase.prepositions)
                    for phrase in phrases
                ):
                    return cue_at(verb)
        return None

    def has_lasted(self, noun: int, is_definite: bool, is_ended: bool) -> bool:
        """Return whether a noun's event has begun, as "a week-old strike" has.

        A mere length may be that of a plan, but not in "called off their two-day strike".
        """
        tree, words = self.tree, self.words
        before = [c for c in tree.children[noun] if c < noun and tree.types[c] in _BEFORE_NOUNS]
        if any(self.is_in(child, words.hedges) for child in before):
            return False
        for child in before:
            is_compound = tree.forms[child - 1] == "-"
            if self.is_in(child, words.ages) and (is_definite or is_compound):
                return True
            if self.is_in(child, words.durations) and is_definite and is_compound and is_ended:
                return True
        return False

    def _is_modal(self, auxiliary: int, verb: int) -> bool:
        """Return whether an auxiliary is a modal. German "werden" is none in the passive."""
        tree = self.tree
        if not self.is_in(auxiliary, self.words.modals):
            return False
        if tree.lemmas[auxiliary] in tree.scheme.passive_auxiliaries:
            return tree.has_feature(verb, "VerbForm=Inf")
        return tree.labels[auxiliary] not in tree.scheme.passive

    def question_mark(self, root: int) -> range | None:
        """Find a question mark among the punctuation that ends a root's sentence."""
        tree = self.tree
        last = tree.extent(root)[-1]
        while last > root and tree.types[last] == "punctuation":
            if "?" in tree.forms[last] or "\uff1f" in tree.forms[last]:
                return cue_at(last)
            last -= 1
        return None

    def infinitive_marker(self, verb: int) -> range | None:
        """Find a verb's "to"."""
        tree, words = self.tree, self.words
        if tree.tags[verb] in words.infinitive_tags:
            return cue_at(verb)
        for child in tree.children[verb]:
            is_marker = tree.types[child] in ("auxiliary", "function") and child < verb
            if is_marker and self.is_in(child, words.infinitive_markers):
                return cue_at(child)
        return None

    def marker(self, word: int, phrases: Words) -> range | None:
        """Find one of `phrases` that introduces a word's clause or phrase."""
        tree = self.tree
        # Parsers give a conjunction such as "provided" all sorts of labels.
        takes_any_leaf = tree.word_class(word) == "v"
        return first_cue(
            self.phrase_to(child, phrases) or self._phrase_from(child, phrases)
            for child in tree.children[word]
            if child < word
            and (tree.types[child] == "function" or (takes_any_leaf and not tree.children[child]))
        )

    def phrase_to(self, last: int, phrases: Words) -> range | None:
        """Find one of `phrases` that ends at a token."""
        starts = range(max(last + 1 - _LONGEST_PHRASE, 0), last + 1)
        return self._first_in((range(start, last + 1) for start in starts), phrases)

    def phrase_around(self, word: int, phrases: Words) -> range | None:
        """Find one of `phrases` that ends or starts at a token."""
        return self.phrase_to(word, phrases) or self._phrase_from(word, phrases)

    def _phrase_from(self, start: int, phrases: Words) -> range | None:
        ends = range(start + 1, min(start + _LONGEST_PHRASE, len(self.tree)) + 1)
        return self._first_in((range(start, end) for end in ends), phrases)

    def _first_in(self, stretches: Iterable[range], phrases: Words) -> range | None:
        forms = self.tree.forms
        return next((s for s in stretches if " ".join(forms[s.start : s.stop]) in phrases), None)

    def is_in(self, word: int, listed: Words) -> bool:
        """Return whether a word's lemma or its form, with a plain apostrophe, is listed."""
        tree = self.tree
        return tree.lemmas[word] in listed or tree.forms[word].replace("\u2019", "'") in listed

    def _has_features(self, word: int, bundles: Words) -> bool:
        """Return whether a word has all the features of some bundle, as "Mood=Sub|Tense=Past"."""
        if not bundles:
            return False
        features = set(self.tree.doc[word].morph)
        return any(features.issuperset(bundle.split("|")) for bundle in bundles)
