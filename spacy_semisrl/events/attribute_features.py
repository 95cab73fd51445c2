"""The words around a target from which its status and its other attributes are learned.

What a feature's name means may not change, since stored models are keyed by it.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..syntax.clauses import particle_lemmas, verb_chain
from ..syntax.tree import DependencyTree
from .status import Attachment, Judgement, StatusRules, attachment_of

# A feature's value. A word that may be a cue gets a larger one, so that its weight costs less.
_CUE, _CONTEXT, _NEARBY = 4.0, 1.0, 0.7
_MAX_GOVERNORS = 4
# A target's governor with its particle and preposition, and its bare lemma. Only models of release
# 0.1 have weights for that, as seeds of "vote against" taught it to negate "vote for" too.
_UNDER, GOVERNOR = "under=", "governor="
# How many words on each side of a target count as its context
_WINDOW = 20
# Words that share this many first letters count as one: "threat" and "threatened".
_STEM = 5


class Feature(NamedTuple):
    """A feature of a target, with its value and, if it may be a cue, its token."""

    name: str
    value: float
    word: int | None = None


def status_features(tree: DependencyTree, word: int, by_rule: Judgement) -> list[Feature]:
    """Return the features of a target's head for its status, each once."""
    features = _unique(_of_clause(tree, word, by_rule))
    for governor in [f.word for f in features if f.name.startswith(_UNDER) and f.word is not None]:
        features.append(Feature(f"{GOVERNOR}{tree.lemmas[governor]}", _CUE, governor))
    return features


def attribute_features(rules: StatusRules, word: int) -> list[Feature]:
    """Return the features of a target's head for one of the user's own attributes, each once."""
    tree = rules.tree
    of_clause = list(_of_clause(tree, word, by_rule := rules.judge(word)))
    sentence = tree.doc[word].sent
    window = range(max(sentence.start, word - _WINDOW), min(sentence.end, word + _WINDOW + 1))
    nearby = (at for at in window if tree.types[at] != "punctuation" and tree.pos[at] != "PROPN")
    close = [word, *(feature.word for feature in of_clause if feature.word is not None)]
    return _unique(
        [
            *(Feature(_word(tree, at), _NEARBY) for at in nearby),
            *(Feature(_word(tree, at), 2 * _CONTEXT) for at in close),
            *(feature._replace(value=min(feature.value, 2 * _CONTEXT)) for feature in of_clause),
            Feature(f"rule={by_rule.status}", 2 * _CONTEXT),
        ]
    )


def features_of_value(value: str) -> list[Feature]:
    """Return the features of a value's own name: "threatened" is an example of "threatened"."""
    words = value.lower().replace("_", " ").split()
    stems = (word.removesuffix("ed") if len(word) > 4 else word for word in words)
    return [Feature(f"word={stem[:_STEM]}", 2 * _CONTEXT) for stem in stems]


def _word(tree: DependencyTree, at: int) -> str:
    return "word=0" if tree.pos[at] == "NUM" else f"word={tree.lemmas[at][:_STEM]}"


def _unique(features: Iterable[Feature]) -> list[Feature]:
    """Return the last feature of each name."""
    return list({feature.name: feature for feature in features}.values())


def _of_clause(tree: DependencyTree, word: int, by_rule: Judgement) -> Iterator[Feature]:
    """Yield the features of a word, of its modifiers, and of the words above it."""
    lemmas = tree.lemmas
    yield Feature(f"rule={by_rule.status}", _CONTEXT)
    yield Feature(f"lemma={lemmas[word]}", _CONTEXT)
    yield Feature(f"tag={tree.tags[word]}", _CONTEXT)
    if by_rule.cue:
        yield Feature(f"cue={lemmas[by_rule.cue[0]]} {by_rule.status}", _CUE)
    for height in range(_MAX_GOVERNORS + 1):
        chain = verb_chain(tree, word)
        for child in (child for link in chain for child in tree.children[link]):
            if tree.types[child] in ("adverbial", "attribute", "auxiliary", "function"):
                is_cue = not height and tree.pos[child] in ("ADV", "ADJ", "SCONJ")
                name = f"{'above' if height else 'modifier'}={lemmas[child]}"
                yield Feature(name, _CUE if is_cue else _CONTEXT, child)
            elif tree.types[child] == "subject":
                yield Feature(f"subject={lemmas[child]}", _CONTEXT)
        if tree.word_class(word) == "v":
            yield Feature(f"tense={tree.tags[chain[-1]]} {min(height, 1)}", _CONTEXT)
        attachment = attachment_of(tree, chain[-1])
        if attachment is None or height == _MAX_GOVERNORS:
            break
        word = attachment.governor
        yield Feature(f"ancestor={lemmas[word]}", _CONTEXT, word)
        if not height and attachment.type != "conjunct":
            yield Feature(f"{_UNDER}{_governing_words(tree, attachment)}", _CUE, word)


def _governing_words(tree: DependencyTree, attachment: Attachment) -> str:
    """Return a governor with its particles and its preposition: "call off", "vote against"."""
    governor, _, preposition = attachment
    words = [tree.lemmas[governor], *particle_lemmas(tree, governor)]
    return " ".join(words if preposition is None else [*words, tree.lemmas[preposition]])
