"""The command `semisrl treebank view`."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from ...files import Pathish, check_not_read, is_stream
from ...util.diagnostics import logger
from ...util.errors import SemisrlError, check_choice
from ..analysis.error_types import ERROR_TYPES
from ..corpus import TreebankReader
from ..experiments.variants_folder import ComparisonFolder, is_comparison
from ..formats.registry import TreeSource
from ..pairing import ParsedTreebank
from ..patterns.syntax import compile_pattern
from ..reports.tree_pages import (
    DEFAULT_LIMIT,
    write_changes_page,
    write_parses_page,
    write_trees_page,
)
from ..scheme import AUTO, SchemeChoice
from ..transforms import TransformChain


def view(
    source: TreeSource,
    output: Pathish,
    *,
    parsed: TreeSource | None = None,
    against: TreeSource | None = None,
    variant: str | None = None,
    treebank: str | None = None,
    run: str | None = None,
    pattern: str | None = None,
    error: str | None = None,
    limit: int = DEFAULT_LIMIT,
    params: Pathish | None = None,
    apply: str | Iterable[str] = (),
    scheme: SchemeChoice = AUTO,
    encoding: str = "utf-8",
    parsed_encoding: str | None = None,
    skip_invalid: bool = False,
) -> None:
    """Draw trees on a page that needs no network.

    Args:
        source: The trees, or the gold trees: a file, a folder, a Tree or a list of these. With
            `variant`, the folder that `compare` wrote.
        output: The HTML file to write.
        parsed: Parses to draw beside the gold trees, those with the most wrong brackets first.
        against: Other parses. The page then has the sentences that `parsed` wins and loses most.
        variant: The variant whose most won and lost sentences are drawn, beside the first variant.
        treebank: The treebank of `variant`, if several have a variant of that name.
        run: The parses of `variant`: "pcfg" (the default), "pcfg-functions", "benepar-tags" and so
            on.
        pattern: Draw only the sentences whose gold tree has a match of this pattern of `search`.
        error: Draw only the sentences with an error of this type, such as "PP attachment".
        limit: The most sentences to draw.
        params: An EVALB parameter file, as for `score`.
        apply: The transforms to apply to `source`, as a list of names or as names joined by commas.
        scheme: The annotation scheme: a built-in one's name, a .toml file, a Scheme, or "auto" to
            detect it from the labels.
        encoding: The encoding of the input files.
        parsed_encoding: The encoding of `parsed` and `against`, if it differs from `encoding`.
        skip_invalid: Whether a flawed tree is left out and listed, instead of being an error.
    """
    path = Path(output)
    if not is_stream(path) and (path.is_dir() or path.suffix.lower() not in (".html", ".htm")):
        raise SemisrlError(f"{output}: the output must be a file whose name ends in .html")
    if limit < 1:
        raise SemisrlError(f"the limit is {limit}, but must be at least 1")
    if error is not None:
        check_choice("the error type", error, ERROR_TYPES)
    compiled = None if pattern is None else compile_pattern(pattern)
    if variant is not None or (isinstance(source, str | PathLike) and is_comparison(Path(source))):
        if not isinstance(source, str | PathLike) or parsed or against or params or apply:
            raise SemisrlError(
                "--variant needs the folder that compare wrote, and takes no parses, --against, "
                "--params or --apply"
            )
        folder = ComparisonFolder(Path(source))
        check_not_read(path, folder.tree_files(), scheme)
        folder.write_changes(path, variant, treebank, run, scheme, compiled, error, limit=limit)
    elif treebank is not None or run is not None:
        raise SemisrlError("--treebank and --run are for --variant")
    elif parsed is None:
        if against is not None or error is not None or params is not None:
            raise SemisrlError("--against, --error and --params need parses after the gold trees")
        transforms = TransformChain(apply)
        check_not_read(path, source, scheme)
        corpus = TreebankReader(source, scheme=scheme, encoding=encoding, skip_invalid=skip_invalid)
        write_trees_page(path, corpus.transformed(transforms), corpus.scheme, compiled, limit)
    else:
        check_not_read(path, source, parsed, against, params, scheme)
        pairs = ParsedTreebank(
            source,
            [parsed] if against is None else [parsed, against],
            params=params,
            apply=apply,
            scheme=scheme,
            encoding=encoding,
            parsed_encoding=parsed_encoding,
            skip_invalid=skip_invalid,
        )
        if against is None:
            write_parses_page(path, pairs, compiled, error, limit)
        else:
            names = _name_of(parsed, "the parse"), _name_of(against, "the other parse")
            write_changes_page(
                path, pairs, names, pairs.scheme, pairs.parameters, compiled, error, limit
            )
    if not is_stream(path):
        logger.info(f"Wrote {path}")


def _name_of(source: TreeSource, default: str) -> str:
    return str(source) if isinstance(source, str | PathLike) else default
