"""The command `semisrl treebank convert`, and its steps `read`, `transform` and `write`."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Unpack

from ...files import Pathish, check_not_read, replacing
from ...util.errors import SemisrlError
from ...util.options import those_of, with_options
from ..corpus import TreebankReader, discarding
from ..formats.losses import Losses
from ..formats.registry import FORMATS, TreeSource, output_format
from ..scheme import Scheme
from ..transforms import TransformChain
from ..transforms.crossing import resolve_crossing
from ..tree import Tree
from .options import Checking, ConvertOptions, Reading


@with_options
def convert(source: TreeSource, output: Pathish, **options: Unpack[ConvertOptions]) -> None:
    """Transform trees and write them in another format, one tree at a time.

    Args:
        source: A file, a folder, a Tree, or a list of these.
        output: The file to write, in UTF-8, or "-" for standard output.
    """
    to_format = output_format(output, options["to_format"])
    transforms = TransformChain(options["apply"])
    check_not_read(output, source, options["scheme"])
    corpus = TreebankReader(source, format=options["from_format"], **those_of(Reading, options))
    write_trees(discarding(corpus.transformed(transforms)), Path(output), to_format, corpus.scheme)


@with_options
def read(
    source: TreeSource, *, format: str | None = None, **options: Unpack[Reading]
) -> Iterator[Tree]:
    """Read trees lazily, one at a time.

    Args:
        source: A file, a folder, a Tree, or a list of these.
        format: The format of the files. By default it is detected from the content.

    Returns:
        An iterator over the trees.
    """
    return iter(TreebankReader(source, format=format, **options))


@with_options
def transform(
    source: TreeSource, apply: str | Iterable[str], **options: Unpack[Checking]
) -> Iterator[Tree]:
    """Apply transforms to copies of trees, one tree at a time.

    Args:
        source: A file, a folder, a Tree, or a list of these.
        apply: The transforms to apply in order, as a list of names or as names joined by commas.

    Returns:
        An iterator over the transformed trees, without those that a transform drops.
    """
    transforms = TransformChain(apply)
    corpus = TreebankReader(source, **options)
    # A transform that calls this with its Scheme would repeat the report for each tree.
    return corpus.transformed(transforms, reports_labels=not isinstance(options["scheme"], Scheme))


@with_options
def write(
    source: TreeSource, path: Pathish, *, format: str | None = None, **options: Unpack[Checking]
) -> None:
    """Write trees to a file atomically, and log what the format cannot represent.

    The scheme's head rules resolve crossing branches, if the format has none.

    Args:
        source: A file, a folder, a Tree, or a list of these.
        path: The file to write, in UTF-8.
        format: The format to write. By default it follows from the suffix of `path`.
    """
    convert(source, path, to_format=format, **options)


def write_trees(trees: Iterable[Tree], path: Path, format: str, scheme: Scheme) -> None:
    """Write trees atomically, first resolving crossing branches if the format requires it."""
    losses, entry = Losses(format), FORMATS[format]
    assert entry.lines is not None
    trees = iter(trees)
    if (first := next(trees, None)) is None:
        raise SemisrlError(f"{path}: no tree is left to write, so this is as it was")
    trees = chain([first], trees)
    if not entry.may_cross:
        trees = (_resolve_for_writing(tree, scheme, losses) for tree in trees)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in entry.lines(trees, losses))
    losses.report()


def _resolve_for_writing(tree: Tree, scheme: Scheme, losses: Losses) -> Tree:
    """Resolve a tree's crossing branches in place, and record the change in `losses`."""
    if tree.crosses():
        if tree.crosses(scheme.is_content):
            losses.add_loss("crossing branches, which resolve_crossing has resolved", tree)
        else:
            losses.add_change(
                tree, "punctuation under the root was moved into the phrase around it"
            )
        resolve_crossing(tree, scheme)
    return tree
