"""PropBank's release for the English Web Treebank, whose words another repository has.

A folder holds `propbank-release`, `UD_English-EWT` at its tag r2.3, and perhaps `propbank-frames`.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...data.records import Record, sentence_key
from ...files import read_text
from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError, check_choice
from ...util.progress import track
from ..conll import reading as conll
from ..framenet import PARTS
from ..offsets import spelled
from ..options import ReadOptions
from .frame_files import frames_folder, read_rolesets
from .reading import DETAILS, frames_in, span_sentences

_SPLITS = ("train", "dev", "test")
# The frame files quote sentences of the corpus in part. This many letters in a row show that.
_QUOTED = 30
_SKELETONS = "propbank-release/data/google/ewt"
_WORDS = "UD_English-EWT/not-to-release/sources"


def is_release(path: Path) -> bool:
    """Return whether a folder holds the release, or is the frame files' folder or repository."""
    frames = frames_folder(path)
    is_repository = frames is not None and (path / "dtds").is_dir()
    return (path / _SKELETONS).is_dir() or frames == path or is_repository


def read(folder: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield the sentences of `options.part`, or all. A split omits those that a later one has.

    The exemplars are the examples of the frame files, and "train" includes them.
    """
    part = options.part
    if part is not None:
        check_choice("--part", part, PARTS)
    splits: tuple[str, ...] = _SPLITS
    held_out: set[str] = set()
    if (split := (part or "").partition("-")[0]) in _SPLITS:
        splits, later = (split,), _SPLITS[_SPLITS.index(split) + 1 :]
        held_out = {
            sentence_key(record.text)
            for name in later
            for record in _split(folder, name, replace(options, diagnostics=Diagnostics()))
        }
    if part != "exemplars" and (part or (folder / _SKELETONS).is_dir()):
        for name in splits:
            records = _split(folder, name, options)
            yield from (record for record in records if sentence_key(record.text) not in held_out)
    if part in (None, "exemplars", "train") and (frames := frames_folder(folder)):
        quoted = {stretch for key in held_out for stretch in _stretches(key)}
        for roleset in read_rolesets(frames, options.diagnostics).values():
            for example in roleset.examples:
                if quoted.isdisjoint(_stretches(sentence_key(example.text))):
                    yield example


def _stretches(key: str) -> Iterator[str]:
    """Yield each run of _QUOTED characters of a sentence's key, or all of a shorter one."""
    return (key[start : start + _QUOTED] for start in range(max(len(key) - _QUOTED, 0) + 1))


def _split(folder: Path, split: str, options: ReadOptions) -> Iterator[Record]:
    """Yield the sentences of the documents that the release lists for a split."""
    listing = folder / "propbank-release/docs/evaluation" / f"ewt.{split}.txt"
    for needed in (listing, folder / _WORDS):
        if not needed.exists():
            raise SemisrlError(f"{needed}: this is missing; `spacy project assets` fetches it")
    for listed in track(read_text(listing).split(), f"Reading PropBank's {split} part"):
        name = Path(listed.removesuffix(".conllu"))
        skeleton = folder / _SKELETONS / f"{name}.gold_skel"
        source = folder / _WORDS / name.parts[0] / f"{name.name}.conllu"
        if skeleton.is_file():
            with options.skippable("document"):
                yield from list(_document(skeleton, source, options.diagnostics))
        else:
            options.diagnostics.add(
                "Documents that are listed, but have no skeleton", str(skeleton)
            )


def _document(skeleton: Path, source: Path, diagnostics: Diagnostics) -> Iterator[Record]:
    """Yield a document's sentences, with the text of `source` and the frames of `skeleton`."""
    sentences = list(span_sentences(skeleton, "utf-8"))
    texts = list(conll.read(source, ReadOptions()))
    if len(sentences) != len(texts):
        raise SemisrlError(
            f"{skeleton} has {len(sentences)} sentences, and {source} has {len(texts)}; "
            "UD_English-EWT must be at its tag r2.3"
        )
    for sentence, text in zip(sentences, texts, strict=True):
        words, spaces = (text.details["tree"][name] for name in ("words", "spaces"))
        if len(words) != len(sentence.rows):
            diagnostics.add("Sentences left out, as the two sources count other words", text.origin)
            continue
        _, offsets = spelled(words, spaces)
        frames, details = frames_in(sentence, offsets), {DETAILS: {"words": words}}
        yield Record(text.text, frames, True, text.keys, details, sentence.places[0])
