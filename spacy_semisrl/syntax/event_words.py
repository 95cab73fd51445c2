"""The tables of a scheme that list the words of a language (see docs/method.md)."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields

Words = frozenset[str]

GOVERNOR_CLASSES = (
    "implicative", "negative_implicative", "denying", "intending", "hedging", "factive",
)  # fmt: skip


@dataclass(frozen=True)
class StatusWords:
    """The table [status]. The defaults are the features of Universal Dependencies."""

    negators: Words = frozenset()
    negative_pronouns: Words = frozenset()
    negative_modifiers: Words = frozenset()
    negative_markers: Words = frozenset()
    negative_phrases: Words = frozenset()
    pseudo_negation: Words = frozenset()
    contrast: Words = frozenset()
    modals: Words = frozenset()
    hedges: Words = frozenset()
    future_times: Words = frozenset()
    conditions: Words = frozenset()
    complementizers: Words = frozenset()
    question_words: Words = frozenset()
    transparent_markers: Words = frozenset()
    presupposing_markers: Words = frozenset()
    postponing_markers: Words = frozenset()
    scheduling_verbs: Words = frozenset()
    scheduling_markers: Words = frozenset()
    durations: Words = frozenset()
    ages: Words = frozenset()
    infinitive_markers: Words = frozenset()
    infinitive_tags: Words = frozenset()
    imperative_tags: Words = frozenset()
    definite: Words = frozenset()
    negative_features: Words = frozenset({"Polarity=Neg", "PronType=Neg"})
    possible_features: Words = frozenset(
        {f"Mood={mood}" for mood in ("Cnd", "Des", "Imp", "Irr", "Jus", "Nec", "Opt", "Pot")}
        | {"Mood=Prp", "Mood=Sub", "Tense=Fut"}
    )


@dataclass(frozen=True)
class ReferentWords:
    """The table [referents]."""

    definite: Words = frozenset()
    organization_nouns: Words = frozenset()
    organization_suffixes: Words = frozenset()
    person_nouns: Words = frozenset()
    male_nouns: Words = frozenset()
    female_nouns: Words = frozenset()
    speech_verbs: Words = frozenset()
    agentive: Words = frozenset()
    impersonal_verbs: Words = frozenset()
    minor_words: Words = frozenset()
    distinguishing: Words = frozenset()
    indefinite: Words = frozenset()
    possessives: Words = frozenset()
    general_nouns: Words = frozenset()
    pronouns: Words = frozenset()
    accomplished: Words = frozenset()


@dataclass(frozen=True)
class ListWords:
    """The table [lists]."""

    conjunctions: Words = frozenset()
    alternatives: Words = frozenset()
    respectively: Words = frozenset()
    distributives: Words = frozenset()
    names: Words = frozenset()
    partitives: Words = frozenset()
    multipliers: Words = frozenset()
    range_openers: Words = frozenset()
    range_links: Words = frozenset()
    range_starts: Words = frozenset()


KEYS_OF_TABLES = {
    "status": tuple(key.name for key in fields(StatusWords)),
    "clause_governors": GOVERNOR_CLASSES,
    "noun_governors": (*GOVERNOR_CLASSES, "fulfilling"),
    "referents": tuple(key.name for key in fields(ReferentWords)),
    "lists": tuple(key.name for key in fields(ListWords)),
    "predicates": ("same_sense",),
}


@dataclass(frozen=True)
class EventWords:
    """All the tables. The two of governors map each entry to its class."""

    status: StatusWords = field(default_factory=StatusWords)
    clause_governors: Mapping[str, str] = field(default_factory=dict)
    noun_governors: Mapping[str, str] = field(default_factory=dict)
    referents: ReferentWords = field(default_factory=ReferentWords)
    lists: ListWords = field(default_factory=ListWords)
    same_sense: Words = frozenset()

    @classmethod
    def of(cls, tables: Mapping[str, Mapping[str, Words]]) -> "EventWords":
        """Build them from the word lists of each table of KEYS_OF_TABLES."""

        def classes(table: str) -> dict[str, str]:
            return {entry: name for name, entries in tables[table].items() for entry in entries}

        return cls(
            StatusWords(**tables["status"]),
            classes("clause_governors"),
            classes("noun_governors"),
            ReferentWords(**tables["referents"]),
            ListWords(**tables["lists"]),
            tables["predicates"].get("same_sense", frozenset()),
        )
