"""What a noun phrase's number, gender and kind say about the words that can stand for it."""

from functools import cached_property
from typing import NamedTuple

from ..syntax.clauses import later_conjuncts
from ..syntax.event_words import ReferentWords
from ..syntax.tree import DependencyTree

PERSON, ORGANIZATION, THING = "person", "organization", "thing"

_KIND_OF_ENTITY = {"PERSON": PERSON, "PER": PERSON, "ORG": ORGANIZATION}


class Pronoun(NamedTuple):
    """The features of a third-person pronoun, with the values of Universal Dependencies."""

    number: str
    gender: str
    is_possessive: bool
    is_reflexive: bool

    @property
    def is_neuter(self) -> bool:
        return self.number != "Plur" and self.gender == "Neut"

    @property
    def is_gendered(self) -> bool:
        return self.number != "Plur" and self.gender in ("Masc", "Fem")


class Agreement:
    """Compares the pronouns and the nouns of one tree."""

    def __init__(self, tree: DependencyTree, words: ReferentWords) -> None:
        self.tree = tree
        self.words = words

    def pronoun(self, word: int) -> Pronoun | None:
        """Return the features of a third-person personal pronoun, or None for any other word."""
        if self.tree.pos[word] not in ("PRON", "DET"):
            return None
        features = self._features(word)
        if features.get("PronType") != "Prs" or features.get("Person") != "3":
            return None
        number, gender = features.get("Number", ""), features.get("Gender", "")
        return Pronoun(number, gender, "Poss" in features, "Reflex" in features)

    def is_description(self, word: int) -> bool:
        """Return whether a word is the noun of a definite phrase with no more, as "the company"."""
        tree = self.tree
        if tree.pos[word] != "NOUN":
            return False
        markers = tree.scheme.possessive_marker | tree.scheme.adposition
        others = [c for c in tree.children[word] if tree.labels[c] not in markers]
        return len(others) == 1 and tree.lemmas[others[0]] in self.words.definite

    def agrees(self, pronoun: Pronoun, word: int) -> bool | None:
        """Return whether a pronoun can stand for a word's phrase, or None if that is not known."""
        tree = self.tree
        is_plural = pronoun.number == "Plur"
        if other := self.pronoun(word):
            return other.number == pronoun.number and (is_plural or other.gender == pronoun.gender)
        if tree.word_class(word) != "n":
            is_personal = self._features(word).get("PronType") == "Prs"
            return False if is_personal or tree.forms[word] == "you" else None
        features, kind = self._features(word), self.kind(word)
        if later_conjuncts(tree, word):
            return is_plural or None
        # "Brightwell Foods said it", and "Acme said they"
        if kind == ORGANIZATION and "Gender" not in features:
            return None if is_plural else pronoun.gender == "Neut"
        if features.get("Number", pronoun.number) != pronoun.number:
            return None if tree.pos[word] == "PROPN" and kind is None else False
        if is_plural:
            return True
        if "Gender" in features:
            return features["Gender"] == pronoun.gender
        if pronoun.gender == "Neut":
            return None if kind is None else kind != PERSON
        if kind == THING:
            return False if tree.pos[word] == "PROPN" else None
        if kind is None and self._has_entities:
            return None
        other_sex = self.words.female_nouns if pronoun.gender == "Masc" else self.words.male_nouns
        return other_sex.isdisjoint(self._describing_lemmas(word))

    def has_gender(self, noun: int) -> bool:
        """Return whether a noun has grammatical gender, as those of German do."""
        return self.tree.word_class(noun) == "n" and "Gender" in self._features(noun)

    def kind(self, noun: int) -> str | None:
        """Return PERSON, ORGANIZATION or THING, or None for a name of which nothing is known."""
        tree, words = self.tree, self.words
        lemmas = self._describing_lemmas(noun)
        name, is_name = self.name_of(noun), tree.pos[noun] == "PROPN"
        if is_name and (self._is_suffix(name[-1]) or self._is_suffix(name.stop)):
            return ORGANIZATION
        if not self._person_nouns.isdisjoint(lemmas if is_name else lemmas[:1]):
            return PERSON
        if lemmas[0] in words.organization_nouns:
            return ORGANIZATION
        if not is_name:
            return THING
        if tree.forms[name[0]] in self._organization_names:
            return ORGANIZATION
        entity = tree.doc[noun].ent_type_
        return _KIND_OF_ENTITY.get(entity, THING) if entity else None

    def name_of(self, noun: int) -> range:
        """Return the tokens of the compound that a word heads, such as "Norvale Corp"."""
        tree = self.tree
        parts = [noun, *(c for c in tree.children[noun] if tree.types[c] == "compound")]
        return range(tree.extent(min(parts))[0] if min(parts) < noun else noun, max(parts) + 1)

    def _is_suffix(self, word: int) -> bool:
        """Return whether a token ends a firm's name, as "Corp" does."""
        tree = self.tree
        if not 0 < word < len(tree) or tree.pos[word - 1] != "PROPN":
            return False
        return tree.forms[word].replace(".", "") in self.words.organization_suffixes

    @cached_property
    def _organization_names(self) -> set[str]:
        """The first word of each name such as "Norvale Corp", by which the text may go on."""
        tree, first, names = self.tree, 0, set()
        for word, pos in enumerate(tree.pos):
            if self._is_suffix(word):
                names.add(tree.forms[first])
            if pos != "PROPN":
                first = word + 1
        return names

    @cached_property
    def _has_entities(self) -> bool:
        return self.tree.doc.has_annotation("ENT_IOB")

    @cached_property
    def _person_nouns(self) -> frozenset[str]:
        return self.words.person_nouns | self.words.male_nouns | self.words.female_nouns

    def _describing_lemmas(self, noun: int) -> list[str]:
        """Return the lemma of a noun, and then those of its titles and appositions."""
        tree = self.tree
        others = (c for c in tree.children[noun] if tree.types[c] in ("compound", "apposition"))
        return [tree.lemmas[word].rstrip(".") for word in (noun, *others)]

    def _features(self, word: int) -> dict[str, str]:
        return self.tree.doc[word].morph.to_dict()
