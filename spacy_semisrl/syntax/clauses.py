"""The clause of a predicate: its auxiliaries, conjuncts, particles and voice."""

from .tree import DependencyTree

# How far up the tree a subject or a voice is looked for, which keeps long sentences linear.
MAX_CLIMB = 30


def verb_chain(tree: DependencyTree, word: int) -> list[int]:
    """Return the word, then the auxiliaries above it in a scheme where they head the clause."""
    chain = [word]
    while tree.labels[word] in tree.scheme.verb_chain and tree.word_class(word) == "v":
        parent = tree.parent(word)
        if parent is None or tree.pos[parent] != "AUX" or tree.child(word, "subject") is not None:
            break
        chain.append(word := parent)
    return chain


def dependent(tree: DependencyTree, word: int, kind: str) -> int | None:
    """Return the dependent of the type `kind` of a word or of its auxiliaries, or None."""
    for link in verb_chain(tree, word):
        if (child := tree.child(link, kind)) is not None:
            return child
    return None


def earlier_conjunct(tree: DependencyTree, word: int) -> int | None:
    """Return the conjunct that a word is attached to, or None if it is not a later conjunct."""
    if tree.types[word] != "conjunct":
        return None
    parent = tree.heads[word]
    return tree.parent(parent) if tree.labels[parent] in tree.scheme.coordinator else parent


def later_conjuncts(tree: DependencyTree, word: int) -> list[int]:
    """Return the conjuncts that are attached to a word, directly or through a conjunction."""
    hosts = [word, *(c for c in tree.children[word] if tree.labels[c] in tree.scheme.coordinator)]
    return [c for host in hosts for c in tree.children[host] if tree.types[c] == "conjunct"]


def particles(tree: DependencyTree, word: int) -> list[int]:
    """Return a verb's particles, such as "up" in "give up"."""
    return [child for child in tree.children[word] if tree.labels[child] in tree.scheme.particle]


def particle_lemmas(tree: DependencyTree, word: int) -> tuple[str, ...]:
    """Return a verb's particle lemmas, unless its own lemma includes them, as "anrufen" does."""
    if tree.scheme.joins_particles:
        return ()
    return tuple([tree.lemmas[particle] for particle in particles(tree, word)])


def is_passive(tree: DependencyTree, word: int) -> bool:
    """Return whether a verb is passive. A bare participle shares its earlier conjunct's voice."""
    scheme = tree.scheme
    for _ in range(MAX_CLIMB):
        if tree.word_class(word) != "v":
            return False
        if any(tree.labels[child] in scheme.passive for child in tree.children[word]):
            return True
        if not scheme.participle_tags and tree.has_feature(word, "Voice="):
            return tree.has_feature(word, "Voice=Pass")
        if not _is_past_participle(tree, word):
            return False
        chain = verb_chain(tree, word)
        if len(chain) > 1:
            stative = tree.labels[word] in scheme.copula_complement
            return stative or tree.lemmas[chain[1]] in scheme.passive_auxiliaries
        if tree.child(word, "auxiliary") is not None:
            return False
        earlier = earlier_conjunct(tree, word)
        if earlier is None or tree.word_class(earlier) != "v":
            return not _is_mistagged_past(tree, word)
        word = earlier
    return False


def _is_mistagged_past(tree: DependencyTree, word: int) -> bool:
    """Return whether a word that is tagged as a participle is more likely an active past tense.

    A true bare participle, as in "a firm bought by Acme", has no object and heads no sentence.
    """
    labels = {tree.labels[child] for child in tree.children[word]}
    is_sentence = tree.parent(word) is None and tree.scheme.subject in labels
    return tree.scheme.object in labels or (is_sentence and labels.isdisjoint(tree.scheme.agent))


def _is_past_participle(tree: DependencyTree, word: int) -> bool:
    """Return whether a word is a past participle, by the scheme's tags or else UD's features."""
    if tree.scheme.participle_tags:
        return tree.tags[word] in tree.scheme.participle_tags
    return tree.has_feature(word, "VerbForm=Part") and tree.has_feature(word, "Tense=Past")


def is_relative_pronoun(tree: DependencyTree, word: int) -> bool:
    """Return whether a word is a relative pronoun, by the scheme's tags or else UD's features."""
    if tree.scheme.relative_pronoun_tags:
        return tree.tags[word] in tree.scheme.relative_pronoun_tags
    return tree.pos[word] in ("PRON", "DET", "ADV") and "Rel" in tree.doc[word].morph.get(
        "PronType", []
    )
