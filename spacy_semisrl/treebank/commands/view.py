"""The command `semisrl treebank view`."""

from os import PathLike
from pathlib import Path
from typing import Unpack

from ...files import Pathish, check_not_read, is_stream
from ...util.diagnostics import logger
from ...util.errors import SemisrlError, check_choice
from ...util.options import those_of, with_options
from ..analysis.error_types import ERROR_TYPES
from ..corpus import TreebankReader
from ..experiments.variants_folder import ComparisonFolder, is_comparison
from ..formats.registry import TreeSource
from ..pairing import ParsedTreebank
from ..patterns.syntax import compile_pattern
from ..reports.tree_pages import Selection, write_changes_page, write_parses_page, write_trees_page
from ..transforms import TransformChain
from .options import Pairing, Reading, ViewOptions


@with_options
def view(
    source: TreeSource,
    output: Pathish,
    *,
    parsed: TreeSource | None = None,
    **options: Unpack[ViewOptions],
) -> None:
    """Draw trees on a page that needs no network.

    Args:
        source: The trees, or the gold trees: a file, a folder, a Tree or a list of these. With
            `variant`, the folder that `compare` wrote.
        output: The HTML file to write.
        parsed: Parses to draw beside the gold trees, those with the most wrong brackets first.
    """
    path, against, params = Path(output), options["against"], options["params"]
    variant, treebank, run = options["variant"], options["treebank"], options["run"]
    pattern, error, limit = options["pattern"], options["error"], options["limit"]
    apply, scheme = options["apply"], options["scheme"]
    if not is_stream(path) and (path.is_dir() or path.suffix.lower() not in (".html", ".htm")):
        raise SemisrlError(f"{output}: the output must be a file whose name ends in .html")
    if limit < 1:
        raise SemisrlError(f"the limit is {limit}, but must be at least 1")
    if error is not None:
        check_choice("the error type", error, ERROR_TYPES)
    selection = Selection(limit, None if pattern is None else compile_pattern(pattern), error)
    if variant is not None or (isinstance(source, str | PathLike) and is_comparison(Path(source))):
        if not isinstance(source, str | PathLike) or parsed or against or params or apply:
            raise SemisrlError(
                "--variant needs the folder that compare wrote, and takes no parses, --against, "
                "--params or --apply"
            )
        folder = ComparisonFolder(Path(source))
        check_not_read(path, folder.tree_files(), scheme)
        folder.write_changes(path, selection, variant, treebank, run, scheme)
    elif treebank is not None or run is not None:
        raise SemisrlError("--treebank and --run are for --variant")
    elif parsed is None:
        if against is not None or error is not None or params is not None:
            raise SemisrlError("--against, --error and --params need parses after the gold trees")
        transforms = TransformChain(apply)
        check_not_read(path, source, scheme)
        corpus = TreebankReader(source, **those_of(Reading, options))
        write_trees_page(path, corpus.transformed(transforms), corpus.scheme, selection)
    else:
        check_not_read(path, source, parsed, against, params, scheme)
        pairs = ParsedTreebank(source, parsed, against, **those_of(Pairing, options))
        if against is None:
            write_parses_page(path, pairs, selection)
        else:
            names = _name_of(parsed, "the parse"), _name_of(against, "the other parse")
            write_changes_page(path, [pairs], names, selection)
    if not is_stream(path):
        logger.info(f"Wrote {path}")


def _name_of(source: TreeSource, default: str) -> str:
    return str(source) if isinstance(source, str | PathLike) else default
