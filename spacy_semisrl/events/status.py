"""Whether a text presents an event as actual, negated or possible, by rules over its parse.

A word's own negation decides first. Otherwise it takes a status from the words above it, through
the implication signature of each governor, and its own modals, hedges and conditions can weaken
that from actual to possible.
"""

from collections.abc import Mapping
from typing import NamedTuple

from ..data.frames import ACTUAL, NEGATED, POSSIBLE, STATUSES
from ..syntax.clauses import (
    MAX_CLIMB,
    dependent,
    earlier_conjunct,
    is_passive,
    particle_lemmas,
    verb_chain,
)
from ..syntax.event_words import EventWords
from ..syntax.structure import is_preposition
from ..syntax.tree import DependencyTree
from .cues import CueFinder, cue_at, first_cue

# For each class of governor, the status below it if it is itself actual, negated or possible
_SIGNATURES = {
    "implicative": (ACTUAL, NEGATED, POSSIBLE),  # managed to
    "fulfilling": (ACTUAL, NEGATED, POSSIBLE),  # completed the sale, or the plan to sell
    "negative_implicative": (NEGATED, ACTUAL, NEGATED),  # failed to
    "denying": (NEGATED, POSSIBLE, POSSIBLE),  # refused to
    "intending": (POSSIBLE, NEGATED, POSSIBLE),  # plans to
    "hedging": (POSSIBLE, POSSIBLE, POSSIBLE),  # is rumoured to
    "factive": (ACTUAL, ACTUAL, ACTUAL),  # regrets
    # A governor that no list has is in one of these, by the form of what it governs.
    "reporting": (ACTUAL, POSSIBLE, ACTUAL),  # said that
    "transparent": (ACTUAL, ACTUAL, POSSIBLE),  # grew by buying
}
_ARGUMENT_CLAUSES = ("complement", "subject", "object", "predicative")
# The classes whose active verbs say whether their subject happened
_OF_SUBJECTS = ("implicative", "fulfilling", "negative_implicative", "hedging")
_MAX_AUXILIARIES = 4


class Judgement(NamedTuple):
    """A status, and the tokens that are its cue."""

    status: str
    cue: range | None = None


class Attachment(NamedTuple):
    """How a phrase hangs on its governor: its type, and the preposition between them, if any."""

    governor: int
    type: str
    preposition: int | None


_ACTUAL = Judgement(ACTUAL)


def attachment_of(tree: DependencyTree, word: int) -> Attachment | None:
    """Return what governs a word, looking through its preposition, or None for a root."""
    parent = tree.parent(word)
    if parent is None:
        return None
    if tree.labels[word] in tree.scheme.preposition_object and is_preposition(tree, parent):
        governor = tree.heads[parent]
        if tree.pos[governor] == "ADP":  # "out of"
            governor = tree.heads[governor]
        return Attachment(governor, "oblique", parent)
    for child in tree.children[word] if tree.scheme.adposition else ():
        if tree.types[child] == "function" and tree.pos[child] == "ADP":
            return Attachment(parent, "oblique", child)
    if tree.pos[parent] == "PRON" and tree.types[word] == "complement":
        # The clause stands for a placeholder, as in "Es gelang ihm, ... zu kaufen".
        return Attachment(tree.heads[parent], "complement", None)
    return Attachment(parent, tree.types[word], None)


class StatusRules:
    """Judges the status of the words of one tree."""

    def __init__(self, tree: DependencyTree, words: EventWords) -> None:
        self.tree = tree
        self._words = words.status
        self._cues = CueFinder(tree, words.status)
        self._clause_governors = words.clause_governors
        self._noun_governors = words.noun_governors
        self._judged: dict[int, Judgement] = {}

    def judge(self, word: int, depth: int = 0) -> Judgement:
        """Return the status of the event that a word names. `depth` counts the steps up so far."""
        if word not in self._judged:
            chain = verb_chain(self.tree, word)
            if (cue := self._cues.negation(chain)) and not self._cues.is_postponed(chain, cue):
                judged = Judgement(NEGATED, cue)
            else:
                judged = self._from_above(chain, depth + 1)
                if judged.status == ACTUAL and (cue := self._cues.modality(chain)):
                    judged = Judgement(POSSIBLE, cue)
            self._judged[word] = judged
        return self._judged[word]

    def _from_above(self, chain: list[int], depth: int) -> Judgement:
        """Return the status that a predicate has by its place in the sentence."""
        tree, words, cues, top = self.tree, self._words, self._cues, chain[-1]
        if depth > MAX_CLIMB:
            return _ACTUAL
        if cue := cues.marker(top, words.negative_markers):
            return Judgement(NEGATED, cue)
        if cue := cues.marker(top, words.conditions):
            return Judgement(POSSIBLE, cue)
        if (earlier := earlier_conjunct(tree, top)) is not None:
            return self._from_conjunct(top, earlier, depth)
        attachment = attachment_of(tree, top)
        if attachment is None:
            return self._sentence_mood(top)
        preposition = attachment.preposition
        if preposition is not None and (cue := cues.phrase_to(preposition, words.negative_markers)):
            return Judgement(NEGATED, cue)
        if tree.word_class(chain[0]) == "v" or self._has_copula(top):
            return self._clause_under(top, attachment, depth)
        return self._noun_under(top, attachment, depth)

    def _from_conjunct(self, word: int, earlier: int, depth: int) -> Judgement:
        """Return the status that a later conjunct shares with an earlier one."""
        tree, cues = self.tree, self._cues
        conjunctions = [
            child
            for host in (earlier, word)
            for child in tree.children[host]
            if earlier < child < word and tree.pos[child] == "CCONJ"
        ]
        if cue := first_cue(map(cues.negator, conjunctions)):
            return Judgement(NEGATED, cue)
        if self._is_finite(earlier) and (cue := cues.infinitive_marker(word)):
            return Judgement(POSSIBLE, cue)
        if tree.has_feature(word, "Tense=Past|VerbForm=Fin") and cues.infinitive_marker(earlier):
            # In "voted to accept and returned", parsers take the nearer verb for the conjunct.
            return self._from_above(verb_chain(tree, tree.heads[earlier]), depth + 1)
        if self._shares_auxiliaries(word, earlier):
            shared = self.judge(earlier, depth)
            contrasts = any(cues.is_in(c, self._words.contrast) for c in conjunctions)
            if not (contrasts and shared.status == NEGATED):
                return shared
        above = self._from_above(verb_chain(tree, earlier), depth + 1)
        # Only the first clause of "Sell now, and prices fall" is an order.
        return _ACTUAL if above.cue == cue_at(earlier) else above

    def _shares_auxiliaries(self, word: int, earlier: int) -> bool:
        """Return whether a conjunct is in the scope of the earlier one's modals and negation."""
        tree = self.tree
        if tree.word_class(word) != "v":
            return tree.word_class(earlier) != "v"
        has_own = any(
            tree.types[child] == "subject"
            or (tree.types[child] == "auxiliary" and tree.pos[child] != "PART")
            for child in tree.children[word]
        )
        # Taggers take the bare form of a later conjunct for a present tense.
        may_be_infinitive = not self._is_finite(word) or tree.forms[word] == tree.lemmas[word]
        return not has_own and not self._is_finite(earlier) and may_be_infinitive

    def _sentence_mood(self, root: int) -> Judgement:
        """Return a main clause's status: possible in a question, an order, or "Acme to buy"."""
        tree = self.tree
        if cue := self._cues.question_mark(root) or self._cues.infinitive_marker(root):
            return Judgement(POSSIBLE, cue)
        is_bare = tree.tags[root] in self._words.imperative_tags and all(
            tree.types[child] not in ("subject", "auxiliary", "compound")
            for child in tree.children[root]
        )
        return Judgement(POSSIBLE, cue_at(root)) if is_bare else _ACTUAL

    def _clause_under(self, verb: int, attachment: Attachment, depth: int) -> Judgement:
        """Return the status of a subordinate clause."""
        tree = self.tree
        governor, kind, preposition = attachment
        infinitive = self._cues.infinitive_marker(verb)
        if infinitive:
            if cue := self._cues.phrase_to(infinitive.start, self._words.negative_markers):
                return Judgement(NEGATED, cue)
            governor = self._governor_of_infinitive(governor, infinitive.start)
        elif kind == "adverbial_clause" and (cue := self._inverted_auxiliary(verb)):
            return Judgement(POSSIBLE, cue)
        conjunction = next(
            (c for c in tree.children[verb] if c < verb and tree.pos[c] == "SCONJ"), None
        )
        is_full = not infinitive and dependent(tree, verb, "subject") is not None
        is_content_clause = kind == "attribute" and conjunction is not None  # "the news that"
        if infinitive or preposition is not None or kind in _ARGUMENT_CLAUSES or is_content_clause:
            predicate = self._predicate_under(governor, verb)
            name = self._class_of(predicate, preposition, self._clause_governors)
            if is_full and kind == "complement":
                name = self._class_before_full_clause(name, predicate, verb)
            if name and not (infinitive and tree.pos[predicate] == "AUX"):  # "is to buy"
                return self._through(name, predicate, depth)
            if infinitive:
                return Judgement(POSSIBLE, infinitive)
            if kind == "complement":
                return self._through("transparent", predicate, depth)
        if kind not in ("adverbial_clause", "adverbial", "oblique"):
            return _ACTUAL
        marker = conjunction if preposition is None else preposition
        if marker is None:
            is_transparent = not is_full and not self._is_finite(verb)
        else:
            is_transparent = self._cues.is_in(marker, self._words.transparent_markers)
        return self._through("transparent", governor, depth) if is_transparent else _ACTUAL

    def _governor_of_infinitive(self, parsed: int, marker: int) -> int:
        """Return a listed noun right before "to", which parsers often pass over, or `parsed`."""
        noun = marker - 1
        is_noun = noun > parsed and self.tree.pos[noun] == "NOUN"
        is_listed = is_noun and self._class_of(noun, None, self._clause_governors) == "intending"
        return noun if is_listed else parsed

    def _inverted_auxiliary(self, verb: int) -> range | None:
        """Find the auxiliary that opens a condition such as "Had Acme bought it, ..."."""
        tree = self.tree
        first, subject = tree.extent(verb).start, tree.child(verb, "subject")
        is_inverted = subject is not None and tree.types[first] == "auxiliary"
        return cue_at(first) if is_inverted and tree.heads[first] == verb else None

    def _class_before_full_clause(self, name: str | None, governor: int, verb: int) -> str:
        """Return the class of a governor whose complement has a subject of its own."""
        tree = self.tree
        if verb < governor and self._cues.marker(verb, self._words.complementizers) is None:
            # Parsers also make a complement of the first of two clauses that stand side by side.
            return name if name in ("intending", "hedging") else "factive"
        if self._cues.is_in(tree.extent(verb).start, self._words.question_words):
            return "factive"  # "did not say why it sold" takes the sale for granted.
        has_tense = self._is_finite(verb) or tree.child(verb, "auxiliary") is not None
        if has_tense and name == "negative_implicative":  # "forgot that" is not "forgot to".
            return "factive"
        if has_tense and name == "implicative" and tree.word_class(governor) == "v":
            return "reporting"
        return name or "reporting"

    def _noun_under(self, noun: int, attachment: Attachment, depth: int) -> Judgement:
        """Return the status of a noun or an adjective."""
        governor, kind, preposition = attachment
        cues = self._cues
        is_denied = self._class_of(governor, preposition, self._noun_governors) == "denying"
        if cue := cues.schedule(noun):
            if not is_denied:
                return Judgement(POSSIBLE, cue)
        elif cues.has_lasted(noun, self._is_definite(noun), is_denied):
            return _ACTUAL
        if preposition is not None and cues.phrase_around(
            preposition, self._words.presupposing_markers
        ):
            return _ACTUAL
        if kind == "predicative":
            return self.judge(governor, depth)
        if kind not in ("subject", "object", "oblique", "compound", "possessor"):
            return _ACTUAL
        predicate = self._predicate_under(governor, noun) if kind == "subject" else governor
        name = self._class_of(predicate, preposition, self._noun_governors)
        if name and (kind != "subject" or self._bears_on_subject(predicate, name)):
            return self._through(name, predicate, depth)
        # A definite phrase presupposes its event.
        if self._is_definite(noun):
            return _ACTUAL
        is_arranged = kind == "object" and cues.is_in(governor, self._words.scheduling_verbs)
        return self._through("intending" if is_arranged else "transparent", governor, depth)

    def _bears_on_subject(self, predicate: int, name: str) -> bool:
        """Return whether a governor says if its subject happened, as in "the sale failed"."""
        tree = self.tree
        if tree.word_class(predicate) != "v" or is_passive(tree, predicate):
            return True
        has_object = any(
            tree.types[c] in ("object", "complement") for c in tree.children[predicate]
        )
        is_idiom = self._with_next_word(predicate) in self._noun_governors  # "took place"
        return (is_idiom or not has_object) and name in _OF_SUBJECTS

    def _through(self, name: str, governor: int, depth: int) -> Judgement:
        """Return the status below a governor of the class `name`."""
        above = self.judge(governor, depth)
        if name in ("intending", "hedging") and self._is_fulfilled(governor):
            name = "implicative"
        signature = _SIGNATURES[name]
        status = signature[STATUSES.index(above.status)]
        if status == ACTUAL:
            return _ACTUAL
        return Judgement(status, cue_at(governor) if status == signature[0] else above.cue)

    def _is_fulfilled(self, noun: int) -> bool:
        """Return whether a noun is governed as in "exercised its option" or "confirmed reports"."""
        attachment = attachment_of(self.tree, noun)
        if attachment is None or self.tree.word_class(noun) != "n":
            return False
        governor, _, preposition = attachment
        return self._class_of(governor, preposition, self._noun_governors) == "fulfilling"

    def _predicate_under(self, governor: int, other: int) -> int:
        """Return the predicate under a copula or auxiliary, besides `other`, or else `governor`."""
        tree = self.tree
        for _ in range(_MAX_AUXILIARIES):
            below = (
                child
                for child in tree.children[governor]
                if child != other
                and (tree.types[child] == "predicative" or governor in verb_chain(tree, child)[1:])
            )
            if tree.pos[governor] != "AUX" or (child := next(below, None)) is None:
                break
            governor = child
        return governor

    def _class_of(
        self, governor: int, preposition: int | None, classes: Mapping[str, str]
    ) -> str | None:
        """Return a governor's class. A verb must be listed with its particle and preposition."""
        tree = self.tree
        entry = " ".join([tree.lemmas[governor], *particle_lemmas(tree, governor)])
        entries = [] if preposition is None else [f"{entry} {tree.lemmas[preposition]}"]
        if preposition is None:
            entries.append(self._with_next_word(governor))
        if preposition is None or (
            tree.word_class(governor) != "v" and preposition == governor + 1
        ):
            form = tree.forms[governor] if entry == tree.lemmas[governor] else entry
            entries += [form, f"{entry}.{tree.word_class(governor)}", entry]
        return next((classes[entry] for entry in entries if entry in classes), None)

    def _with_next_word(self, word: int) -> str:
        """Return a lemma and the word after it, if that depends on it and heads no phrase."""
        tree = self.tree
        is_bare = word + 1 in tree.children[word] and not tree.children[word + 1]
        return f"{tree.lemmas[word]} {tree.forms[word + 1]}" if is_bare else ""

    def _is_definite(self, noun: int) -> bool:
        tree = self.tree
        return tree.pos[noun] == "PROPN" or any(
            (tree.types[child] == "possessor" and child < noun)
            or self._cues.is_in(child, self._words.definite)
            or (tree.pos[child] == "DET" and tree.has_feature(child, "Definite=Def"))
            for child in tree.children[noun]
        )

    def _has_copula(self, word: int) -> bool:
        """Return whether a noun or an adjective heads a clause, as it does in UD."""
        return self.tree.child(word, "auxiliary") is not None

    def _is_finite(self, verb: int) -> bool:
        return self.tree.has_feature(verb, "VerbForm=Fin")
