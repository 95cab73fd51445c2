"""Rules that link a pronoun or "the company" to an earlier mention.

They look only at subjects and names close by, and give no answer if a second candidate is in sight.
"""

from collections.abc import Iterator
from itertools import chain, islice

from ..syntax.clauses import MAX_CLIMB, is_passive, later_conjuncts, particles, verb_chain
from ..syntax.structure import collapse
from .agreement import ORGANIZATION, THING, Agreement, Pronoun

# How far back one link may reach, and how many are followed at once. This keeps long texts linear.
_MAX_SENTENCES = 2
_MAX_TOKENS = 150
_MAX_LINKS = 40
_QUOTATION_MARKS = frozenset('"“”„«»')


class AntecedentRules:
    """Follows chains of mentions in one tree."""

    def __init__(self, agreement: Agreement) -> None:
        self._agreement = agreement
        self._tree = agreement.tree
        self._words = agreement.words
        self._first_mentions: dict[int, int] = {}
        self._open_links = 0

    def first_mention(self, word: int) -> int:
        """Return the word at the end of a word's chain of antecedents, or else the word itself."""
        if word not in self._first_mentions and self._open_links < _MAX_LINKS:
            self._open_links += 1
            antecedent = self._antecedent(word)
            first = word if antecedent is None else self.first_mention(antecedent)
            self._first_mentions[word] = first
            self._open_links -= 1
        return self._first_mentions.get(word, word)

    def _antecedent(self, word: int) -> int | None:
        if pronoun := self._agreement.pronoun(word):
            found = self._agreeing_subject(word, pronoun)
            if found is None and pronoun.is_gendered:
                return self._only_person(word, pronoun)
            return found
        if not self._agreement.is_description(word) or self._tree.has_feature(word, "Number=Plur"):
            return None
        if self._tree.lemmas[word] in self._words.organization_nouns:
            return self._topic_organization(word)
        return self._organization_named_so(word)

    def _agreeing_subject(self, word: int, pronoun: Pronoun) -> int | None:
        """Return the nearest subject above a pronoun or, for a main subject, the one before it."""
        tree = self._tree
        is_subject = tree.types[word] == "subject"
        if self._is_object(word, pronoun):
            return None
        if is_subject and pronoun.is_neuter and self._may_be_expletive(word):
            return None
        subjects = chain(self._subjects_above(word), self._subject_of_opening_clause(word))
        subject = next((s for s in subjects if self._agrees(word, pronoun, s) is not False), None)
        if subject is not None:
            is_speaker = is_subject and self._speaks(subject) and self._is_below(word, subject)
        else:
            root, *earlier = self._last_roots(word)
            if not earlier or word != tree.child(root, "subject"):
                return None
            subject, is_speaker = tree.child(earlier[0], "subject"), self._speaks(word)
        if subject is None or not self._is_sure(word, pronoun, subject, is_speaker):
            return None
        return subject

    def _agrees(self, word: int, pronoun: Pronoun, subject: int) -> bool | None:
        """Like `Agreement.agrees`, but unsure where a firm may have been tagged as a person."""
        tree, agreement = self._tree, self._agreement
        agrees = agreement.agrees(pronoun, subject)
        if pronoun.is_neuter and tree.pos[subject] == "PROPN" and self._is_agent(word):
            return None if agrees is False and len(agreement.name_of(subject)) == 1 else agrees
        return agrees

    def _is_sure(self, word: int, pronoun: Pronoun, subject: int, is_speaker: bool) -> bool:
        """Return whether a pronoun stands for a subject beyond fair doubt.

        `is_speaker` says that one of the two is the subject of a verb such as "say".
        """
        tree, agreement = self._tree, self._agreement
        agrees = self._agrees(word, pronoun, subject)
        if agrees is False or word - subject > _MAX_TOKENS:
            return False
        if self._is_quoted(word) != self._is_quoted(subject):
            return False
        if pronoun.is_neuter and not agreement.has_gender(subject):
            # Any thing or fact may be "it", but only an organization is an "it" that speaks.
            if is_speaker:
                may_speak = bool(agrees) or tree.pos[subject] == "PROPN"
                return may_speak and not self._is_aside(subject)
            if agreement.kind(self.first_mention(subject)) != ORGANIZATION:
                return False
        # Plurals are common and have no gender, so those before the subject are rivals too.
        # So are those of a report before its source: "Peru may buy wheat, the ministry said."
        is_open = pronoun.number == "Plur" or (pronoun.is_neuter and self._speaks(subject))
        start = tree.doc[subject].sent.start if is_open else tree.extent(subject)[0]
        above = set(islice(tree.ancestors(word), MAX_CLIMB))  # "the unit that it bought"
        return bool(agrees) and not any(
            self._is_rival(other, word, pronoun, subject)
            for other in range(max(start, word - _MAX_TOKENS), word)
            if other != subject and other not in above and self._heads_mention(other)
        )

    def _is_rival(self, other: int, word: int, pronoun: Pronoun, subject: int) -> bool:
        """Return whether a word between a subject and a pronoun casts doubt on their link."""
        tree, agreement = self._tree, self._agreement
        agrees = bool(agreement.agrees(pronoun, other))
        if seen := agreement.pronoun(other):
            is_object = self._is_object(other, seen)
            if agrees:  # Someone else is meant in "his father" and in "Sam asked him".
                return other < subject or is_object
            return seen.is_gendered and pronoun.is_gendered and not is_object
        if tree.lemmas[other] == tree.lemmas[subject]:
            return False
        if tree.types[other] == "conjunct" and other in tree.extent(subject):
            return False
        is_named_subject = tree.pos[other] == "PROPN" and tree.types[other] == "subject"
        if other < subject and pronoun.is_neuter:
            return is_named_subject and not self._speaks(other)
        if pronoun.is_neuter and agreement.kind(other) == THING:
            return agrees and not (pronoun.is_possessive or self._is_agent(word))
        return agrees

    def _only_person(self, word: int, pronoun: Pronoun) -> int | None:
        """Return the only recent person whom "he" or "she" fits, if that is a subject."""
        tree, agreement = self._tree, self._agreement
        last_mentions: dict[str, int] = {}
        for other in filter(self._heads_mention, self._window(word)):
            agrees, seen = agreement.agrees(pronoun, other), agreement.pronoun(other)
            if seen and seen.is_gendered and not agrees:
                return None  # A name does not tell which of the two it goes with.
            if agrees or (agrees is None and tree.pos[other] == "PROPN"):
                last_mentions[tree.lemmas[self.first_mention(other)]] = other
        if len(last_mentions) != 1:
            return None
        (person,) = last_mentions.values()
        is_own_subject = person == next(self._subjects_above(word), None)
        is_sure = (
            agreement.agrees(pronoun, person)
            and tree.types[self.first_mention(person)] == "subject"
            and not (is_own_subject and self._is_object(word, pronoun))
            and self._is_quoted(word) == self._is_quoted(person)
        )
        return person if is_sure else None

    def _topic_organization(self, word: int) -> int | None:
        """Return the last subject that is a firm, unless another one has been named since."""
        tree, window = self._tree, self._window(word)

        def may_be_firm(noun: int) -> bool:
            if tree.pos[noun] != "PROPN":
                return tree.pos[noun] == "NOUN" and tree.entities[noun] == "ORG"
            return self._agreement.kind(noun) in (ORGANIZATION, None)

        def short_name(noun: int) -> str:
            return tree.forms[self._agreement.name_of(noun)[0]]

        named_since: set[str] = set()
        for number, root in enumerate(self._last_roots(word)):
            subjects = [tree.child(root, "subject")] if number else self._subjects_above(word)
            for subject in (s for s in subjects if s is not None and s in window):
                owner = tree.child(subject, "possessor")  # "Acme's board"
                first = self.first_mention(
                    subject if owner is None or may_be_firm(subject) else owner
                )
                if may_be_firm(first):
                    if later_conjuncts(tree, first):
                        return None
                    # In "Acme sued the company", the two differ.
                    is_clause_mate = not number and tree.types[word] != "subject"
                    if not self._speaks(word):  # "Acme bought Bolt. The company makes anvils."
                        objects = (w for w in range(subject, word) if tree.types[w] == "object")
                        named_since.update(map(short_name, filter(may_be_firm, objects)))
                    return None if is_clause_mate or named_since - {short_name(first)} else first
            sentence = tree.extent(root)
            names = (w for w in window if w in sentence and self._heads_mention(w))
            named_since.update(map(short_name, filter(may_be_firm, names)))
        return None

    def _organization_named_so(self, word: int) -> int | None:
        """Return the only recent name with that head: "Westmere Bank" or "Bank of Peru"."""
        tree, agreement = self._tree, self._agreement
        named = {}
        for head in self._window(word):
            if tree.pos[head] == "PROPN" and self._heads_mention(head):
                name = agreement.name_of(head)
                goes_on = head + 2 < len(tree) and tree.doc[head + 2].ent_iob_ == "I"
                is_alike = (len(name) > 1 or goes_on) and tree.forms[name[-1]] == tree.forms[word]
                if is_alike and agreement.kind(head) == ORGANIZATION:
                    named[tree.forms[name[0] if len(name) > 1 else head + 2]] = head
        return next(iter(named.values())) if len(named) == 1 else None

    def _heads_mention(self, word: int) -> bool:
        tree = self._tree
        if tree.types[word] in ("compound", "apposition"):
            return False
        return tree.word_class(word) == "n" or self._agreement.pronoun(word) is not None

    def _is_object(self, word: int, pronoun: Pronoun) -> bool:
        """Return whether a pronoun is one like "him", which cannot mean its clause's subject."""
        is_subject = self._tree.types[word] == "subject"
        return not (is_subject or pronoun.is_possessive or pronoun.is_reflexive)

    def _subjects_above(self, word: int) -> Iterator[int]:
        """Yield the subjects before a word, of its clause and those above, the nearest first."""
        tree = self._tree
        for governor in islice(tree.ancestors(word), MAX_CLIMB):
            subject = tree.child(governor, "subject")
            if subject is not None and subject < word and word not in tree.extent(subject):
                yield subject

    def _subject_of_opening_clause(self, word: int) -> Iterator[int]:
        """For a clause's subject, yield that of a clause before it: "After Acme fell, it sold"."""
        tree = self._tree
        clause = tree.child(tree.heads[word], "adverbial_clause")
        if tree.types[word] == "subject" and clause is not None and clause < word:
            yield from (c for c in tree.children[clause] if tree.types[c] == "subject")

    def _is_below(self, word: int, subject: int) -> bool:
        """Return whether a word lies under the verb of a subject."""
        return word in self._tree.extent(self._tree.heads[subject])

    def _is_agent(self, word: int) -> bool:
        """Return whether a word is a subject that must be a person or an organization."""
        tree, verb = self._tree, self._verb_of(word)
        if tree.types[word] != "subject" or is_passive(tree, verb):
            return False
        if all(child < verb or tree.types[child] == "adverbial" for child in tree.children[verb]):
            return False  # "It sells well."
        predicates = [verb]
        if tree.pos[verb] == "AUX":  # "is willing", "is in talks"
            predicates += (collapse(tree, c).head for c in tree.children[verb] if c == verb + 1)
        return any(tree.lemmas[predicate] in self._words.agentive for predicate in predicates)

    def _verb_of(self, subject: int) -> int:
        """Return the word that a subject depends on or, if that is an auxiliary, its main verb."""
        tree, head = self._tree, self._tree.heads[subject]
        return next((c for c in tree.children[head] if head in verb_chain(tree, c)[1:]), head)

    def _speaks(self, subject: int) -> bool:
        tree, verb = self._tree, self._verb_of(subject)
        return tree.lemmas[verb] in self._words.speech_verbs and not is_passive(tree, verb)

    def _may_be_expletive(self, subject: int) -> bool:
        """Return whether a subject may be the empty "it" of "it seems" or "it was agreed that"."""
        tree, verb = self._tree, self._verb_of(subject)
        if self._is_agent(subject) or (particles(tree, verb) and tree.child(verb, "object")):
            return False
        if tree.word_class(verb) != "v" or tree.lemmas[verb] in self._words.impersonal_verbs:
            return True
        return is_passive(tree, verb) and tree.child(verb, "complement") is not None

    def _is_aside(self, noun: int) -> bool:
        """Return whether commas enclose a name, as the parser's subject in "Acme, Ohio, said"."""
        tree, name = self._tree, self._agreement.name_of(noun)
        around = tree.forms[max(name.start - 1, 0)], tree.forms[min(name.stop, len(tree) - 1)]
        return around == (",", ",") and self._agreement.kind(noun) != ORGANIZATION

    def _is_quoted(self, word: int) -> bool:
        """Return whether an odd number of quotation marks precede a word in its sentence."""
        start = max(self._tree.doc[word].sent.start, word - _MAX_TOKENS)
        return sum(form in _QUOTATION_MARKS for form in self._tree.forms[start:word]) % 2 == 1

    def _last_roots(self, word: int) -> list[int]:
        """Return the roots of a word's sentence and of a few before it, the nearest first."""
        tree = self._tree
        roots: list[int] = []
        at = word
        while at >= max(word - _MAX_TOKENS, 0) and len(roots) <= _MAX_SENTENCES:
            root = [at, *tree.ancestors(at)][-1]
            if at == word or tree.types[root] != "punctuation":
                roots.append(root)
            at = tree.extent(root).start - 1
        return roots

    def _window(self, word: int) -> range:
        """Return the tokens before a word, in the sentences of `_last_roots`."""
        start = self._tree.extent(self._last_roots(word)[-1]).start
        return range(max(start, word - _MAX_TOKENS), word)
