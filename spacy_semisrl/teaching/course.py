"""What has been asked, what has been answered, and what is still to ask."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import count

from spacy.util import minibatch

from ..corpus.shards import sampling_hash
from ..data.definitions import OwnDefinitions
from ..data.records import Record, sentence_key
from ..formats import jsonl
from ..formats.normalization import NormalizedText
from ..suggestion.pool import Candidate
from ..util.diagnostics import Diagnostics, logger, quote
from ..util.errors import SemisrlError
from .journal import Journal
from .replies import Reply, ReplyChecker
from .sentences import Sentence

# A sentence with no usable answer is asked about again in a request this many times smaller.
_SHRINKING = 3
# With no leading zero, an id survives a model that writes it as a number.
_IDS = range(100_000, 1_000_000)
_LISTED = 100


class Course:
    """The state of teaching, which is all in the journal and in the output's records.

    Args:
        journal: The sentences that were chosen, and the replies.
        definitions: The frames. They must have the names that the journal began with.
        checker: Turns replies into frames.
        written: As for `set_written`.

    Attributes:
        sentences: All that were chosen, by their ids.
        tokens: Those of the requests and of the replies, as far as servers have counted them.
    """

    def __init__(
        self,
        journal: Journal,
        definitions: OwnDefinitions,
        checker: ReplyChecker,
        written: Sequence[Record],
    ) -> None:
        self.journal, self._checker = journal, checker
        self._definitions = definitions
        self.sentences: dict[str, Sentence] = {}
        self.tokens = [0, 0]
        self.set_written(written)
        self._labelled: dict[str, Record] = {}
        # For each sentence, the sizes of the requests that gave no usable answer for it
        self._failures: dict[str, list[int]] = defaultdict(list)
        self._random_keys: set[str] = set()
        self._entries_read = 0
        try:
            if any("reply" in entry for entry in journal.entries):
                self.check_definitions()
            self.update()
        except (KeyError, TypeError) as error:
            raise SemisrlError(f"{journal.path}: this journal is damaged: {error!r}") from None

    def set_written(self, records: Sequence[Record]) -> None:
        """Note the output's records. A person may have corrected them, so they outrank replies."""
        self._written = list(records)
        self._written_keys = {sentence_key(record.text) for record in records}

    def check_definitions(self) -> None:
        """Refuse changed names, as the old answers would deny the events of a new frame."""
        stored = [entry["definitions"] for entry in self.journal.entries if "definitions" in entry]
        earlier = OwnDefinitions.from_state(stored[-1])
        if changed := sorted(_names(earlier) ^ _names(self._definitions)):
            raise SemisrlError(
                f"{self.journal.path} has asked about other definitions, which differ in "
                f"{changed[0]}. Nothing is lost: go on with those, or write to another output"
            )
        if (earlier, earlier.instructions) != (self._definitions, self._definitions.instructions):
            logger.warning(
                "The definitions' wording has changed. The answers to the old wording are kept; "
                "to ask about their sentences again, write to another output"
            )

    def begin(self) -> None:
        """Note in the journal which definitions the next replies are to."""
        entry = {"definitions": self._definitions.to_state()}
        stored = [e["definitions"] for e in self.journal.entries if "definitions" in e]
        if stored[-1:] != [entry["definitions"]]:
            self.journal.append(entry)

    def choose(self, candidates: Iterable[Candidate], *, at_random: bool) -> None:
        """Add sentences to ask about. One that is known already may only become a random one."""
        chosen, ids, known = [], set(self.sentences), self.keys()
        random_keys = []
        for candidate in candidates:
            key = sentence_key(candidate.record.text)
            if at_random and key not in self._random_keys:
                random_keys.append(key)
            if key not in known:
                hashes = (sampling_hash(f"{attempt} {key}") for attempt in count())
                names = (str(_IDS[number % len(_IDS)]) for number in hashes)
                ids.add(id_ := next(name for name in names if name not in ids))
                record = jsonl.to_json(candidate.record)
                origin, before = candidate.record.origin, NormalizedText.of(candidate.before).text
                chosen.append({"id": id_, "record": record, "origin": origin, "before": before})
        if chosen or random_keys:
            self.journal.append({"chosen": chosen, "random": random_keys})
            self.update()

    def retry(self) -> None:
        """Forget the failures so far, so that the sentences that were given up wait again."""
        if self.given_up():
            self.journal.append({"retry": True})
            self.update()

    def keep(self, reply: Reply) -> None:
        """Store a reply. Any thread may do so, and `update` then reads it."""
        self.journal.append({"reply": asdict(reply)})

    def update(self) -> None:
        """Take in the journal's new entries."""
        for entry in self.journal.entries[self._entries_read :]:
            self._random_keys.update(entry.get("random", ()))
            for chosen in entry.get("chosen", ()):
                record = jsonl.from_json(chosen["record"], chosen["origin"])
                self.sentences[chosen["id"]] = Sentence(chosen["id"], record, chosen["before"])
            if "retry" in entry:
                self._failures.clear()
            if "reply" in entry:
                self._take(Reply(**entry["reply"]))
            self._entries_read += 1

    def _take(self, reply: Reply) -> None:
        self.tokens = [a + b for a, b in zip(self.tokens, reply.tokens or (0, 0), strict=True)]
        # A later answer replaces an earlier one, as when a model corrects itself in a chat.
        for sentence, outcome in self._checker.outcomes(
            reply, map(self.sentences.__getitem__, reply.ids)
        ):
            if isinstance(outcome, str):
                self._failures[sentence.id].append(len(reply.ids))
                sentence.correction = outcome
            else:
                details = sentence.record.details | {"teacher": reply.teacher}
                self._labelled[sentence.id] = replace(
                    sentence.record, frames=outcome, complete=True, details=details
                )

    def keys(self) -> set[str]:
        """Return the `sentence_key` of each sentence that is chosen or in the output."""
        return self._written_keys | {sentence_key(s.record.text) for s in self.sentences.values()}

    def records(self) -> list[Record]:
        """Return the labelled sentences as they were chosen, with the random ones marked."""
        new = (self._labelled[id_] for id_ in self.sentences if id_ in self._labelled)
        new = (record for record in new if sentence_key(record.text) not in self._written_keys)
        return [
            replace(record, details=record.details | {"random": True})
            if sentence_key(record.text) in self._random_keys
            else record
            for record in (*self._written, *new)
        ]

    def waiting(self) -> list[Sentence]:
        """Return the sentences that are still to be asked about."""
        return [sentence for sentence in self._unlabelled() if not self._is_given_up(sentence)]

    def given_up(self) -> list[Sentence]:
        """Return the sentences with no usable answer, not even to a request of their own."""
        return list(filter(self._is_given_up, self._unlabelled()))

    def requests(self, sentences: Iterable[Sentence], batch_size: int) -> list[list[Sentence]]:
        """Group sentences into requests, which are smaller after each failure."""
        by_size: dict[int, list[Sentence]] = defaultdict(list)
        for sentence in sentences:
            failures = self._failures[sentence.id]
            size = max(round(failures[-1] / _SHRINKING), 1) if failures else batch_size
            by_size[min(size, batch_size)].append(sentence)
        return [batch for size, group in by_size.items() for batch in minibatch(group, size)]

    def report_given_up(self) -> None:
        """List the sentences that have no label, each with the last reason."""
        diagnostics = Diagnostics(_LISTED)
        for sentence in self.given_up():
            diagnostics.add(
                "Sentences left out, as the teacher gave no usable answer; --retry asks again",
                sentence.record.origin,
                f"{quote(sentence.shown.text)}: {sentence.correction}",
            )
        diagnostics.report()

    def _unlabelled(self) -> Iterator[Sentence]:
        for id_, sentence in self.sentences.items():
            is_written = sentence_key(sentence.record.text) in self._written_keys
            if not (is_written or id_ in self._labelled):
                yield sentence

    def _is_given_up(self, sentence: Sentence) -> bool:
        failures = self._failures[sentence.id]
        return len(failures) > 1 and failures[-1] == 1


def _names(definitions: OwnDefinitions) -> set[str]:
    """Return a phrase for each frame, role and value of an attribute."""
    names: set[str] = set()
    for name, frame in definitions.items():
        names.add(f"the frame {name}")
        names.update(f"the role {role} of {name}" for role in frame.roles)
        for attribute, values in frame.attributes.items():
            names.update(f"the value {value!r} of {name}'s {attribute}" for value in values)
    return names
