"""On which side of today the tense of a clause puts its dates."""

from itertools import islice

from ..data.frames import POSSIBLE
from ..syntax.clauses import MAX_CLIMB, verb_chain
from ..syntax.tree import DependencyTree
from ..values.dates import FUTURE, OPEN, PAST
from ..values.words import Words


def direction_at(tree: DependencyTree, word: int, status: str | None, words: Words) -> int:
    """Return PAST, FUTURE or OPEN for a date's head word, in a frame with some status."""
    above = list(islice(tree.ancestors(word), MAX_CLIMB))
    verbs = [verb for verb in above if tree.word_class(verb) == "v"]
    if not verbs:
        return OPEN
    is_direct = all(tree.pos[between] == "ADP" for between in above[: above.index(verbs[0])])
    # In "said on Monday it would buy", the parser may give the date to the later verb.
    subject = tree.child(verbs[0], "subject")
    if subject and len(verbs) > 1 and verbs[1] < word < subject:
        verbs, is_direct = verbs[1:], True
    is_possible = status == POSSIBLE
    for verb in verbs:
        tense = _tense(tree, verb, words)
        is_own = verb == verbs[0]
        if tense == "future":
            return FUTURE
        if tense == "past":
            # In "agreed to buy it on Monday", either may be on Monday.
            return OPEN if is_possible and not (is_own and is_direct) else PAST
        if tense == "perfect":  # "has agreed to buy it on Monday"
            if is_possible and not (is_own and is_direct):
                return OPEN if is_own else FUTURE
            return PAST
        if tense == "present":
            # A headline, which has no stop, tells the past in the present tense.
            has_stop = tree.doc[verb].sent.text.rstrip("\"'\u201c\u201d) \n").endswith(".")
            is_scheduled = is_own and is_direct and has_stop
            return FUTURE if is_scheduled or (is_possible and not is_own) else OPEN
        if tense == "unknown":
            return OPEN
    return FUTURE if is_possible else OPEN


def _tense(tree: DependencyTree, verb: int, words: Words) -> str | None:
    """Return the tense of a verb with its auxiliaries, or None if it has none of its own."""
    # Where the auxiliary heads the clause, the main verb is below it.
    while tree.pos[verb] == "AUX" and (
        below := [c for c in tree.children[verb] if verb_chain(tree, c)[1:2] == [verb]]
    ):
        verb = below[0]
    chain = verb_chain(tree, verb)
    helpers = chain[1:] + [c for c in tree.children[verb] if tree.pos[c] == "AUX" and c < verb]
    forms = {form for helper in helpers for form in (tree.lemmas[helper], tree.forms[helper])}
    is_participle = tree.has_feature(verb, "VerbForm=Part") and not tree.has_feature(verb, "Pres")
    is_perfect = is_participle and not forms.isdisjoint(words.lists["perfect_auxiliaries"])
    finite = [word for word in (*helpers, verb) if _is_finite(tree, word)]
    is_past = bool(finite) and tree.has_feature(finite[0], "Tense=Past")
    if finite and finite[0] != verb and _is_modal(tree, finite[0], words):
        # "may have sold", "wollte verkaufen". But "wurde verkauft" is a passive.
        if is_past and is_participle and len(helpers) == 1:
            return "past"
        return "unknown" if is_perfect or is_past else "future"
    if is_past:
        return "past"
    if is_perfect:
        return "perfect"
    # A later conjunct shares the auxiliaries of the first.
    if is_participle and not helpers and tree.types[verb] != "conjunct":
        return "past"
    return "present" if finite else None


def _is_finite(tree: DependencyTree, word: int) -> bool:
    return tree.has_feature(word, "VerbForm=Fin")


def _is_modal(tree: DependencyTree, word: int, words: Words) -> bool:
    return not words.lists["future_auxiliaries"].isdisjoint((tree.lemmas[word], tree.forms[word]))
