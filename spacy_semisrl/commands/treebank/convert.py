"""`semisrl treebank convert`, and its three steps by themselves."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ...files import Pathish, check_not_read, replacing
from ...treebank.corpus import Corpus
from ...treebank.formats.losses import Losses
from ...treebank.formats.table import FORMATS, Source, format_for, stream
from ...treebank.scheme import AUTO, Scheme
from ...treebank.transforms import Chain
from ...treebank.transforms.crossing import resolve_crossing
from ...treebank.tree import Tree


def convert(
    source: Source,
    output: Pathish,
    *,
    from_format: str | None = None,
    to_format: str | None = None,
    apply: str | Iterable[str] = (),
    scheme: str = AUTO,
    encoding: str = "utf-8",
) -> None:
    """Write trees in another format, a tree at a time, after the transforms in `apply`."""
    to_format, transforms = format_for(output, to_format), Chain(apply)
    check_not_read(output, source)
    corpus = Corpus(source, scheme=scheme, format=from_format, encoding=encoding)
    write_trees(corpus.transformed(transforms), Path(output), to_format, corpus.scheme)


def read(source: Source, *, format: str | None = None, encoding: str = "utf-8") -> Iterator[Tree]:
    """The trees of a file or a folder, or of a list of them, one at a time."""
    return stream(source, format, encoding)


def transform(source: Source, apply: str | Iterable[str], *, scheme: str = AUTO) -> Iterator[Tree]:
    """Transformed copies of the trees, one at a time."""
    transforms = Chain(apply)
    return Corpus(source, scheme=scheme).transformed(transforms)


def write(source: Source, path: Pathish, *, format: str | None = None, scheme: str = AUTO) -> None:
    """Write trees, all or nothing, and log what the format could not hold."""
    convert(source, path, to_format=format, scheme=scheme)


def write_trees(trees: Iterable[Tree], path: Path, format: str, scheme: Scheme) -> None:
    losses, entry = Losses(format), FORMATS[format]
    assert entry.lines is not None
    if not entry.may_cross:
        trees = (_uncrossed(tree, scheme, losses) for tree in trees)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in entry.lines(trees, losses))
    losses.report()


def _uncrossed(tree: Tree, scheme: Scheme, losses: Losses) -> Tree:
    if tree.crosses():
        if tree.crosses(scheme.is_content):
            losses.add("crossing branches, which resolve_crossing has resolved", tree)
        else:
            losses.changed("loose punctuation was attached", tree)
        resolve_crossing(tree, scheme)
    return tree
