"""A sentence as a flat row of phrases, in which lists can be found.

Parsers attach the items of a list at random, but tag their words well. So phrases are cut by parts
of speech, and the parse is asked only about single words.
"""

from dataclasses import dataclass

from ...data.frames import Role
from ...syntax.event_words import ListWords
from ...syntax.tree import DependencyTree

# The kinds of phrase
NUMBER, DATE, NAME, NOUN, ADVERB = "number", "date", "name", "noun", "adverb"
# What stands between phrases: a comma, a conjunction, or a word that no list reaches across
COMMA, CONJUNCTION, BARRIER = "comma", "conjunction", "barrier"

NAMED_ENTITIES = frozenset({"GPE", "LOC", "NORP", "ORG", "PER", "PERSON"})
_LONGEST_CONJUNCTION = 3
_NOUNS = ("NOUN", "PROPN")


@dataclass(frozen=True, slots=True)
class Chunk:
    """A noun phrase without what follows its head, or else a word between such phrases.

    Attributes:
        kind: One of the kinds above.
        start: Its first token, which may be a preposition.
        core: Its first token after any prepositions.
        stop: The token after its last.
        marker: Its last preposition, or "" for none.
        is_part: Whether it says what the phrase before it consists of, as "of wheat" does.
        is_range: Whether it is a range, such as "between 5 and 6 tonnes".
    """

    kind: str
    start: int
    core: int
    stop: int
    marker: str = ""
    is_part: bool = False
    is_range: bool = False

    @property
    def is_phrase(self) -> bool:
        return self.kind not in (COMMA, CONJUNCTION, BARRIER)

    def overlaps(self, words: range) -> bool:
        """Return whether some tokens include one of it, besides its prepositions."""
        return words.start < self.stop and self.core < words.stop


def words_of(role: Role) -> range:
    """Return the tokens of a filler's main piece."""
    span = role.span
    return range(span.start, span.end) if span else range(0)


def filler_like(model: Role, tree: DependencyTree, pieces: list[range]) -> Role:
    """Return a filler on other words, with a model's name and score."""
    doc = tree.doc
    head = None if model.head is None else doc[tree.top(pieces[0])]
    return Role(model.name, tuple(doc[p.start : p.stop] for p in pieces), model.score, head)


class Chunker:
    """Cuts the sentences of one tree."""

    def __init__(self, tree: DependencyTree, words: ListWords) -> None:
        self._tree = tree
        self._words = words
        self._pairing = words.respectively | words.distributives

    def chunks(self, sentence: range) -> list[Chunk]:
        """Return the chunks of some tokens."""
        chunks: list[Chunk] = []
        at = sentence.start
        while at < sentence.stop:
            chunk = self._separator(at) or self._phrase(at, sentence.stop, chunks)
            if chunk:
                chunks.append(chunk)
            at = chunk.stop if chunk else at + 1
        return chunks

    def is_number(self, word: int) -> bool:
        """Return whether a word is a number by itself, as that of "30-day rate" is not."""
        tree = self._tree
        if tree.pos[word] != "NUM" and not self.is_multiplier(word):
            return tree.forms[word][0].isdigit() and tree.forms[word][-1].isdigit()
        is_hyphenated = word + 2 < len(tree) and tree.forms[word + 1] == "-"
        return not is_hyphenated or tree.pos[word + 2] == "NUM"

    def is_multiplier(self, word: int) -> bool:
        return self._tree.forms[word] in self._words.multipliers

    def _separator(self, at: int) -> Chunk | None:
        """Return the comma, conjunction or barrier that starts at a token, if one does."""
        tree, words = self._tree, self._words
        form = tree.forms[at]
        for stop in range(min(at + _LONGEST_CONJUNCTION, len(tree)), at, -1):
            if " ".join(tree.forms[at:stop]) in words.conjunctions:
                return Chunk(CONJUNCTION, at, at, stop)
        if form == ",":
            kind = COMMA
        elif form in words.alternatives or form == ":":
            kind = BARRIER
        elif form == ";" or tree.pos[at] == "CCONJ":
            kind = CONJUNCTION
        elif self._is_marker(at) or self._is_nominal(at) or self._is_passed_over(at):
            return None
        else:
            kind = BARRIER
        return Chunk(kind, at, at, at + 1)

    def _phrase(self, start: int, limit: int, before: list[Chunk]) -> Chunk | None:
        """Return the phrase that starts at a token, or None if that is passed over."""
        tree, words, core = self._tree, self._words, start
        if self._is_passed_over(start):
            return None
        while core < limit and self._is_marker(core) and not self._opens_range(core):
            core += 1
        if core == limit or not (self._is_nominal(core) or self._opens_range(core)):
            return Chunk(BARRIER, start, start, core)
        marker = tree.lemmas[core - 1] if core > start else ""
        stop = self._end_of_phrase(core, limit)
        is_range = False
        if stop + 1 < limit and self._has_number(core, stop) and self.is_number(stop + 1):
            link = tree.forms[stop]
            if self._opens_range(core):
                is_range = tree.pos[stop] == "CCONJ"
            elif link in words.range_links and self.is_number(stop - 1):
                # "from 9 to 8 pct" are two phrases, and "at 5 to 6 dlrs" is one.
                is_range = marker not in words.range_starts
        if is_range:
            stop = self._end_of_phrase(stop + 1, limit)
        follows_number = bool(before) and before[-1].kind == NUMBER and before[-1].stop == start
        is_part = marker in words.partitives or (follows_number and not marker)
        return Chunk(self._kind(core, stop), start, core, stop, marker, is_part, is_range)

    def _end_of_phrase(self, core: int, limit: int) -> int:
        stop = core + 1
        while stop < limit:
            if self._is_glue(stop, limit):
                stop += 2
            elif self._is_nominal(stop) and not self._starts_phrase(stop, core):
                stop += 1
            else:
                break
        return stop

    def _is_glue(self, at: int, limit: int) -> bool:
        """Return whether a token binds its neighbours: a hyphen, or the "and" in a name."""
        tree = self._tree
        if at + 1 == limit:
            return False
        if tree.forms[at] in ("-", "/", "\u2013"):
            return not tree.doc[at - 1].whitespace_
        if " ".join(tree.forms[at - 1 : at + 2]) in self._words.names:
            return True
        is_in_name = tree.entities[at] in NAMED_ENTITIES and tree.doc[at].ent_iob_ == "I"
        is_between_names = tree.pos[at - 1] == tree.pos[at + 1] == "PROPN"
        return tree.forms[at] == "&" or (
            tree.pos[at] == "CCONJ" and is_in_name and is_between_names
        )

    def _starts_phrase(self, at: int, core: int) -> bool:
        """Return whether a word begins a new phrase, though no preposition says so."""
        tree, previous = self._tree, at - 1
        if tree.pos[previous] not in _NOUNS or self.is_number(previous):
            return False
        if self._is_time(at) or self._is_time(previous):
            # "May 4" and "May shipment" are one phrase, and "corn yesterday" is two.
            return not self._is_time(previous)
        if self.is_number(at) or tree.pos[at] in ("DET", "PRON", "ADV", "SYM"):
            return True
        if tree.labels[at] in tree.scheme.possessive_marker:
            return False
        # The first noun after a number is its unit: "30,000 tonnes" and then "wheat".
        return self._has_number(core, at) and tree.types[core] != "possessor"

    def _opens_range(self, at: int) -> bool:
        tree = self._tree
        is_listed = tree.forms[at] in self._words.range_openers and at + 2 < len(tree)
        return is_listed and (self.is_number(at + 1) or tree.pos[at + 1] == "SYM")

    def _is_marker(self, at: int) -> bool:
        """Return whether a word introduces a phrase: "from", or "priced" in "priced at"."""
        tree = self._tree
        if tree.forms[at] in self._words.range_links and at and self.is_number(at - 1):
            return True
        if tree.pos[at] == "ADP":
            return tree.types[at] != "attribute" and not self._qualifies_number(at)
        verb = tree.heads[at] if tree.types[at] == "auxiliary" else at
        if tree.pos[verb] != "VERB" or tree.heads[verb] >= verb:
            return False
        is_participle = (
            tree.tags[verb] in tree.scheme.participle_tags and tree.pos[verb - 1] in _NOUNS
        )
        is_modifier = tree.types[verb] in ("attribute", "relative_clause") or (
            is_participle and tree.types[verb] == "adverbial_clause"
        )
        return is_modifier and tree.child(verb, "subject") is None

    def _qualifies_number(self, at: int) -> bool:
        """Return whether a word depends on a later number, as those of "up to 5" do."""
        tree = self._tree
        is_modifier = tree.types[at] in ("attribute", "adverbial") and not tree.children[at]
        return is_modifier and tree.heads[at] > at and tree.pos[tree.heads[at]] == "NUM"

    def _is_nominal(self, at: int) -> bool:
        """Return whether a word may be in a noun phrase."""
        tree = self._tree
        pos = tree.pos[at]
        if self._is_passed_over(at):
            return False
        if pos in ("VERB", "PART", "ADP"):
            is_modifier = tree.types[at] in ("attribute", "compound") and tree.heads[at] > at
            is_inner = is_modifier or self._qualifies_number(at)
            is_link = (
                at > 0 and self.is_number(at - 1) and tree.forms[at] in self._words.range_links
            )
            return (is_inner and not is_link) or tree.labels[at] in tree.scheme.possessive_marker
        return pos not in ("AUX", "CCONJ", "SCONJ")

    def _is_passed_over(self, at: int) -> bool:
        """Return whether a token is in no chunk, as a bracket and "respectively" are."""
        return self._tree.types[at] == "punctuation" or self._tree.forms[at] in self._pairing

    def _has_number(self, start: int, stop: int) -> bool:
        return any(map(self.is_number, range(start, stop)))

    def _is_time(self, word: int) -> bool:
        return self._tree.entities[word] in ("DATE", "TIME")

    def _kind(self, core: int, stop: int) -> str:
        tree, last = self._tree, stop - 1
        # Entity recognizers take many a bare figure for a year.
        if self._is_time(last) and (tree.forms[last].isalnum() or not self.is_number(last)):
            return DATE
        if self._has_number(core, stop) and tree.types[core] != "possessor":
            return NUMBER
        if tree.pos[last] == "ADV":
            return ADVERB
        is_name = tree.pos[last] in ("PROPN", "PRON") or tree.entities[last] in NAMED_ENTITIES
        return NAME if is_name else NOUN
