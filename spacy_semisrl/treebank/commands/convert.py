"""The command `semisrl treebank convert`, and its steps `read`, `transform` and `write`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ...files import Pathish, check_not_read, replacing
from ..corpus import TreebankReader, discarding
from ..formats.losses import Losses
from ..formats.registry import FORMATS, TreeSource, output_format
from ..scheme import AUTO, Scheme, SchemeChoice
from ..transforms import TransformChain
from ..transforms.crossing import resolve_crossing
from ..tree import Tree


def convert(
    source: TreeSource,
    output: Pathish,
    *,
    from_format: str | None = None,
    to_format: str | None = None,
    apply: str | Iterable[str] = (),
    scheme: SchemeChoice = AUTO,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
) -> None:
    """Transform trees and write them in another format, one tree at a time.

    Args:
        source: A file, a folder, a Tree, or a list of these.
        output: The file to write, in UTF-8, or "-" for standard output.
        from_format: The format of the input. By default it is detected from the content.
        to_format: The format of the output. By default it follows from the suffix of `output`.
        apply: The transforms to apply in order, as a list of names or as names joined by commas.
        scheme: The annotation scheme: a built-in one's name, a .toml file, a Scheme, or "auto" to
            detect it from the labels.
        encoding: The encoding of the input files.
        skip_invalid: Whether a flawed tree is left out and listed, instead of being an error.
    """
    to_format, transforms = output_format(output, to_format), TransformChain(apply)
    check_not_read(output, source, scheme)
    corpus = TreebankReader(
        source, scheme=scheme, format=from_format, encoding=encoding, skip_invalid=skip_invalid
    )
    write_trees(discarding(corpus.transformed(transforms)), Path(output), to_format, corpus.scheme)


def read(
    source: TreeSource,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    scheme: SchemeChoice = AUTO,
    skip_invalid: bool = False,
) -> Iterator[Tree]:
    """Read trees lazily, one at a time.

    Args:
        source: A file, a folder, a Tree, or a list of these.
        format: The format of the files. By default it is detected from the content.
        encoding: The encoding of the input files.
        scheme: The annotation scheme: a built-in one's name, a .toml file, a Scheme, or "auto" to
            detect it from the labels. It says which nodes are ids, empty elements, or to be
            ignored.
        skip_invalid: Whether a flawed tree is left out and listed, instead of being an error.

    Returns:
        An iterator over the trees.
    """
    return iter(
        TreebankReader(
            source, scheme=scheme, format=format, encoding=encoding, skip_invalid=skip_invalid
        )
    )


def transform(
    source: TreeSource,
    apply: str | Iterable[str],
    *,
    scheme: SchemeChoice = AUTO,
    skip_invalid: bool = False,
) -> Iterator[Tree]:
    """Apply transforms to copies of trees, one tree at a time.

    Args:
        source: A file, a folder, a Tree, or a list of these.
        apply: The transforms to apply in order, as a list of names or as names joined by commas.
        scheme: The annotation scheme: a built-in one's name, a .toml file, a Scheme, or "auto" to
            detect it from the labels.
        skip_invalid: Whether a flawed tree is left out and listed, instead of being an error.

    Returns:
        An iterator over the transformed trees, without those that a transform drops.
    """
    transforms = TransformChain(apply)
    corpus = TreebankReader(source, scheme=scheme, skip_invalid=skip_invalid)
    # A transform that calls this with its Scheme would repeat the report for each tree.
    return corpus.transformed(transforms, reports_labels=not isinstance(scheme, Scheme))


def write(
    source: TreeSource,
    path: Pathish,
    *,
    format: str | None = None,
    scheme: SchemeChoice = AUTO,
    skip_invalid: bool = False,
) -> None:
    """Write trees to a file atomically, and log what the format cannot represent.

    Args:
        source: A file, a folder, a Tree, or a list of these.
        path: The file to write, in UTF-8.
        format: The format to write. By default it follows from the suffix of `path`.
        scheme: The annotation scheme: a built-in one's name, a .toml file, a Scheme, or "auto" to
            detect it from the labels. Its head rules resolve crossing branches if the format cannot
            represent them.
        skip_invalid: Whether a flawed tree is left out and listed, instead of being an error.
    """
    convert(source, path, to_format=format, scheme=scheme, skip_invalid=skip_invalid)


def write_trees(trees: Iterable[Tree], path: Path, format: str, scheme: Scheme) -> None:
    """Write trees atomically, first resolving crossing branches if the format requires it."""
    losses, entry = Losses(format), FORMATS[format]
    assert entry.lines is not None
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
                "punctuation under the root was moved into the phrase around it", tree
            )
        resolve_crossing(tree, scheme)
    return tree
