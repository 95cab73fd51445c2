"""What a parser's dependency labels mean, as data (see docs/method.md)."""

from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..files import read_toml
from ..util.errors import SemisrlError, check_choice, check_version
from .event_words import KEYS_OF_TABLES, EventWords

AUTO = "auto"
BUILT_IN = ("english", "ud", "tiger", "ud1")
VERSION = 1
TYPES = (
    "subject", "object", "oblique", "predicative", "complement", "adverbial",
    "adverbial_clause", "relative_clause", "attribute", "possessor", "compound", "apposition",
    "conjunct", "auxiliary", "other", "function", "punctuation",
)  # fmt: skip


class DependencyScheme:
    """The meaning of a parser's dependency labels, validated from the data of a scheme file.

    Each attribute is the key of that name in docs/method.md.
    """

    def __init__(self, name: str, data: Mapping[str, Any]) -> None:
        self.name = name
        self.data = dict(data)
        rest = dict(data)

        def listed(key: str, table: dict[str, Any] = rest) -> frozenset[str]:
            """Remove and return an optional list of strings."""
            values = table.pop(key, [])
            if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
                raise SemisrlError(f"{name}: {key!r} must be a list of strings, not {values!r}")
            return frozenset(values)

        def required(key: str, kind: type, described: str) -> Any:
            """Remove and return a required value of the type `kind`."""
            if not isinstance(rest.get(key), kind):
                raise SemisrlError(f"{name}: a scheme needs {described}")
            return rest.pop(key)

        check_version(name, rest.pop("version", VERSION), VERSION)
        types = dict(required("types", dict, "a [types] table"))
        self._types: dict[str, str] = {}
        for kind in list(types):
            check_choice(f"{name}: a key of [types]", kind, TYPES)
            self._types |= dict.fromkeys(listed(kind, types), kind)
        self.subject: str = required("subject", str, "a label for 'subject'")
        self.passive_subject: str = required("passive_subject", str, "one for 'passive_subject'")
        self.object: str = required("object", str, "a label for 'object'")
        self.languages = listed("languages")
        self.passive = listed("passive")
        self.agent = listed("agent")
        self.indirect_object = listed("indirect_object")
        self.dative_prepositions = listed("dative_prepositions")
        self.particle = listed("particle")
        self.adposition = listed("adposition")
        self.preposition_object = listed("preposition_object")
        self.preposition_pos = listed("preposition_pos")
        self.possessive_marker = listed("possessive_marker")
        self.control = listed("control")
        self.copula_complement = listed("copula_complement")
        self.verb_chain = listed("verb_chain")
        self.coordinator = listed("coordinator")
        self.participle_tags = listed("participle_tags")
        self.relative_pronoun_tags = listed("relative_pronoun_tags")
        self.passive_auxiliaries = listed("passive_auxiliaries")
        self.subject_control_verbs = listed("subject_control_verbs")
        self.support_verbs = listed("support_verbs")
        self.control_nouns = listed("control_nouns")
        self._joins_particles_in = listed("joins_particles_in")
        self.joins_particles = rest.pop("joins_particles", False)
        if not isinstance(self.joins_particles, bool):
            raise SemisrlError(f"{name}: 'joins_particles' must be true or false")
        self._word_tables: dict[str, dict[str, frozenset[str]]] = {}
        for title, keys in KEYS_OF_TABLES.items():
            table = dict(required(title, dict, f"[{title}] to be a table")) if title in rest else {}
            for key in table:
                check_choice(f"{name}: a key of [{title}]", key, keys)
            self._word_tables[title] = {key: listed(key, table) for key in list(table)}
        self._event_words: dict[str, EventWords] = {}
        if rest:
            raise SemisrlError(f"{name}: a scheme has no such keys as: {', '.join(rest)}")

    def for_language(self, language: str) -> "DependencyScheme":
        """Return the scheme with `joins_particles` set, if it lists the language for that."""
        if language not in self._joins_particles_in:
            return self
        return DependencyScheme(self.name, self.data | {"joins_particles": True})

    def type_of(self, label: str) -> str | None:
        """Return a label's type, or None. An unlisted subtype such as obl:tmod has that of obl."""
        if not label:
            return "other"
        return self._types.get(label) or self._types.get(label.partition(":")[0])

    def event_words(self, language: str) -> EventWords:
        """Return the words for status, referents and phrasal verbs.

        A list that the scheme lacks is taken from the built-in scheme for the language, whatever
        its labels are. So English has its words under `ud`, and in a scheme that was stored before
        there were any. A stored copy of a built-in scheme has today's words for events.
        """
        if language not in self._event_words:
            languages = self.languages if language in ("", "xx") else {language}
            schemes = [s for s in map(_built_in, BUILT_IN) if s.languages & languages]
            tables: dict[str, dict[str, frozenset[str]]] = {title: {} for title in KEYS_OF_TABLES}
            current = _built_in(self.name) if self.name in BUILT_IN else self
            for scheme in (*schemes, current):
                for title, table in scheme._word_tables.items():
                    tables[title] |= table
            # A trained model's targets depend on these.
            tables["predicates"] |= self._word_tables["predicates"]
            self._event_words[language] = EventWords.of(tables)
        return self._event_words[language]

    def unknown(self, labels: Collection[str]) -> list[str]:
        """Return the labels that have no type in this scheme, sorted."""
        return sorted(label for label in labels if self.type_of(label) is None)

    def check(self, labels: Collection[str]) -> None:
        """Raise an error if any of the labels is unknown to this scheme."""
        if unknown := self.unknown(labels):
            raise SemisrlError(
                f"the scheme {self.name!r} does not know the dependency labels {', '.join(unknown)}"
                f"; train with --scheme and one of {', '.join(BUILT_IN)} or a file of your own"
            )

    def to_state(self) -> dict[str, Any]:
        return {"name": self.name, "data": self.data}


def check_scheme_name(name: str) -> None:
    """Raise an error unless the name is "auto", a built-in scheme or that of a .toml file."""
    if not name.endswith(".toml"):
        check_choice("the scheme", name, (AUTO, *BUILT_IN, "a .toml file"))


def choose_scheme(name: str, labels: Collection[str], language: str) -> DependencyScheme:
    """Return the named scheme, or for "auto" the built-in one that knows all of `labels`."""
    check_scheme_name(name)
    if name != AUTO:
        scheme = _built_in(name) if name in BUILT_IN else _from_file(Path(name), Path(name).name)
        scheme.check(labels)
        return scheme.for_language(language)

    def misfit(scheme: DependencyScheme) -> tuple[int, bool, bool]:
        return len(scheme.unknown(labels)), language not in scheme.languages, bool(scheme.languages)

    nearest = min(map(_built_in, BUILT_IN), key=misfit)
    if unknown := nearest.unknown(labels):
        raise SemisrlError(
            f"the dependency labels match no scheme that is built in ({', '.join(BUILT_IN)}): "
            f"the nearest, {nearest.name!r}, does not know {', '.join(unknown)}; "
            "describe yours in a .toml file and name that with --scheme"
        )
    return nearest.for_language(language)


@cache
def _built_in(name: str) -> DependencyScheme:
    return _from_file(Path(__file__).parent / "schemes" / f"{name}.toml", name)


def _from_file(path: Path, name: str) -> DependencyScheme:
    if not path.is_file():
        raise SemisrlError(f"{path}: no such scheme file")
    data = read_toml(path)
    if (base := data.pop("extends", None)) is not None:
        check_choice(f"{name}: extends", base, BUILT_IN)
        data = _extended(_without_retyped(_built_in(base).data, data.get("types")), data)
    return DependencyScheme(name, data)


def _without_retyped(base: dict[str, Any], added_types: Any) -> dict[str, Any]:
    """Return a scheme's data without the labels to which another's [types] gives a type."""
    lists = added_types.values() if isinstance(added_types, dict) else ()
    retyped = [label for labels in lists if isinstance(labels, list) for label in labels]
    types = base["types"].items()
    return base | {"types": {k: [x for x in labels if x not in retyped] for k, labels in types}}


def _extended(base: Any, added: Any) -> Any:
    """Return a scheme's data with the lists of `added` appended, and its other values replaced."""
    if isinstance(base, dict) and isinstance(added, dict):
        return base | {key: _extended(base.get(key), value) for key, value in added.items()}
    return base + added if isinstance(base, list) and isinstance(added, list) else added
