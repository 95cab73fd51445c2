"""What our components share: batching, a scheme, and a stored state that holds no code."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..syntax.scheme import AUTO, DependencyScheme, check_scheme_name
from ..util.diagnostics import quote
from ..util.errors import SemisrlError, check_version

VERSION = 6

_STATE_FILE = "state.msgpack"


class Component(Pipe):
    """The base of our components. As in spaCy's, only `set_annotations` changes a Doc.

    Args:
        vocab: The pipeline's vocabulary.
        name: The component's name in the pipeline.
        spans_key: The key of ``doc.spans`` to write to.
        scheme: The name or the file of a dependency scheme.
    """

    def __init__(self, vocab: Vocab, name: str, *, spans_key: str, scheme: str = AUTO) -> None:
        check_scheme_name(scheme)
        self.vocab = vocab
        self.name = name
        self.spans_key = spans_key
        # A scheme's file is read only when it is needed, as a stored pipeline has its own copy.
        self.scheme_name = scheme
        self.scheme: DependencyScheme | None = None

    def predict(self, docs: Sequence[Doc]) -> list[Any]:
        raise NotImplementedError

    def set_annotations(self, docs: Sequence[Doc], predictions: list[Any]) -> None:
        raise NotImplementedError

    def __call__(self, doc: Doc, **options: Any) -> Doc:
        """Annotate a Doc and return it. `options` go to `predict`."""
        self.set_annotations([doc], self.predict([doc], **options))
        return doc

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = 128, **options: Any
    ) -> Iterator[Doc]:
        """Annotate and yield Docs, `batch_size` at a time. `options` go to `predict`."""
        for docs in minibatch(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs, **options))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the state, with its format version, the component's class and a checksum."""
        body = srsly.msgpack_dumps(self._to_state())
        header = {"version": VERSION, "component": type(self).__name__, "crc32": zlib.crc32(body)}
        return srsly.msgpack_dumps(header | {"state": body})

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Restore what `to_bytes` returned, in this release or an earlier one."""
        try:
            state = srsly.msgpack_loads(content)
            check_version(f"the stored {self.name}", state["version"], VERSION)
            self._from_state(self._unpacked(state) if state["version"] >= 5 else state)
        except SemisrlError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise SemisrlError(
                f"the stored {self.name} is damaged, or its config was changed: "
                + quote(repr(error))
            ) from None
        return self

    def _unpacked(self, stored: dict[str, Any]) -> dict[str, Any]:
        if zlib.crc32(stored["state"]) != stored["crc32"]:
            raise SemisrlError(f"the stored {self.name} is damaged: its checksum does not match")
        if stored["component"] != type(self).__name__:
            raise SemisrlError(
                f"the stored {self.name} is the state of another kind of component, "
                f"a {stored['component']}"
            )
        return srsly.msgpack_loads(stored["state"]) | {"version": stored["version"]}

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Write the state into the folder `path`."""
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, _STATE_FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Restore the state from the folder `path`."""
        return self.from_bytes(Path(path, _STATE_FILE).read_bytes())

    def _to_state(self) -> dict[str, Any]:
        return {"scheme": self.scheme and self.scheme.to_state()}

    def _from_state(self, state: dict[str, Any]) -> None:
        self.scheme = state["scheme"] and DependencyScheme(**state["scheme"])
