"""The command `semisrl treebank compare`."""

from pathlib import Path
from typing import Any, Unpack

from ...corpus.workers import Parallel
from ...files import Pathish, check_not_read, check_output_folder, existing, write_json
from ...util.diagnostics import deduplicated_logging, logger
from ...util.errors import SemisrlError, check_choice
from ...util.options import with_options
from ..corpus import rare_garbage_collection
from ..experiments.variants import example_sentence, treebank_figures
from ..experiments.variants_config import TreebankConfig, read_treebanks
from ..experiments.variants_folder import CHANGES_PAGE, PARSES, RESULTS, VERSION, ComparisonFolder
from ..experiments.variants_runs import VariantRunner
from ..formats.registry import tree_files
from ..parsing import PARSERS, check_workers
from ..reports.comparison import TABLES, write_report
from ..reports.tables import file_names
from ..reports.tree_pages import Selection
from .options import CompareOptions

_REPORT, _RUNS = "report.html", "runs"
_DRAWN = Selection(limit=24)


@rare_garbage_collection()
@with_options
def compare(
    config: Pathish, output: Pathish | None = None, **options: Unpack[CompareOptions]
) -> dict[str, Any]:
    """Parse each treebank of a config in each of its variants, with and without functions.

    `fallback` and `skip_invalid` can also be switched on in the config.

    Args:
        config: The config file that names the treebanks and their variants.
        output: The folder for ``results.json``, ``report.html``, the tables, the split and the
            parses. A run with the same folder resumes. If None, nothing is written.

    Returns:
        The contents of ``results.json``.
    """
    parser, workers, data = options["parser"], options["workers"], options["data"]
    task, base = options["task"], options["base"]
    check_choice("the parser", parser or PARSERS[0], PARSERS)
    check_workers(workers)
    parallel = Parallel(workers or 1, options["scheduler"])
    path = existing(config)
    treebanks = read_treebanks(
        path,
        path.parent if data is None else existing(data),
        parser,
        options["gpu_id"],
        fallback=options["fallback"],
        skip_invalid=options["skip_invalid"],
    )
    if output is not None:
        _check_output(Path(output), treebanks, config, task, base)
        for treebank in treebanks:
            treebank.paths[:] = [f for p in treebank.paths for f in _files_outside(p, Path(output))]
    role_task = None
    if task:
        task_treebanks = [treebank for treebank in treebanks if treebank.task]
        if not (task_treebanks and all(treebank.benepar for treebank in task_treebanks)):
            raise SemisrlError("--task needs --parser benepar, and a treebank without task = false")
        from ...corpus.base_pipeline import load
        from ..experiments.task import Task

        role_task = Task(load(base), *task)
    folder = None if output is None else ComparisonFolder(Path(output))
    runs = folder.path / _RUNS if folder else None
    compared = []
    with deduplicated_logging():
        waiting = [VariantRunner(treebank, workers, runs, role_task) for treebank in treebanks]
        for name in file_names(treebank.name for treebank in treebanks).values():
            # Each is let go when it is done, since it holds all the trees of its treebank.
            runner = waiting.pop(0)
            figures = treebank_figures(runner, parallel, folder, f"{PARSES}/{name}")
            compared.append((figures, example_sentence(runner)))
    results = {"version": VERSION, "treebanks": [figures for figures, _ in compared]}
    if folder:
        write_json(folder.path / RESULTS, results)
        for number, (figures, _) in enumerate(compared, 1):
            for variant in figures["variants"][1:]:
                page = folder.path / variant["folder"] / CHANGES_PAGE
                back = f"{'../' * len(Path(variant['folder']).parts)}{_REPORT}#treebank-{number}"
                folder.write_changes(page, _DRAWN, variant["name"], figures["name"], report=back)
        write_report(compared, folder.path / _REPORT, CHANGES_PAGE)
        logger.info(f"Wrote {folder.path / _REPORT}")
    return results


def _check_output(output: Path, treebanks: list[TreebankConfig], *others: Any) -> None:
    """Refuse a folder in which an input would be replaced."""
    paths = [path for treebank in treebanks for path in treebank.paths]
    for folder in output, *(output / name for name in (PARSES, TABLES, _RUNS)):
        check_output_folder(folder)
    # In a folder of trees, an earlier report is no input, as no reader opens it.
    files = [path for path in paths if not path.is_dir()]
    for name in RESULTS, _REPORT:
        check_not_read(output / name, files, [treebank.scheme for treebank in treebanks], others)
    for path in paths:
        if path.resolve().is_relative_to((output / PARSES).resolve()):
            raise SemisrlError(
                f"{output / PARSES}: the output is among the inputs, as {path}; write it elsewhere"
            )


def _files_outside(path: Path, output: Path) -> list[Path]:
    """Return a treebank's path, or its files if the parses of an earlier run may lie among them."""
    parses = (output / PARSES).resolve()
    if not parses.is_relative_to(path.resolve()):
        return [path]
    return [file for file in tree_files(path) if not file.resolve().is_relative_to(parses)]
