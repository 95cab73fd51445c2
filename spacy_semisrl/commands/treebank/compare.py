"""The command `semisrl treebank compare`."""

from pathlib import Path
from typing import Any

from ...corpus.workers import Parallel
from ...defaults import DEFAULT_BASE
from ...diagnostics import deduplicated_logging, logger
from ...errors import SemisrlError, check_choice
from ...experiments.neural_runs import NeuralRuns
from ...experiments.variants import VariantComparison
from ...experiments.variants_config import read_treebanks
from ...files import Pathish, existing, write_json
from ...reports.comparison import write_report
from ...treebank.parsing import PARSERS, check_workers

VERSION = 1


def compare(
    config: Pathish,
    output: Pathish | None = None,
    *,
    data: Pathish | None = None,
    workers: int | None = None,
    parser: str | None = None,
    task: tuple[Any, Any] | None = None,
    base: Pathish = DEFAULT_BASE,
    gpu_id: int | None = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Parse each treebank of a config in each of its variants, with and without functions.

    Args:
        config: The config file that names the treebanks and their variants.
        output: The folder for ``results.json`` and ``report.html``. If None, nothing is written.
        data: The folder that the config's paths are relative to. By default, the config's folder.
        workers: The number of cores to use. By default one process runs, with threads on all cores.
        parser: "pcfg", or "benepar" to run benepar as well as the PCFG. By default, as in the
            config.
        task: Training and test annotations of semantic roles. If given, a role labeler is trained
            and scored on the trees of each variant's benepar model.
        base: The spaCy pipeline that tags and parses the sentences of `task`.
        gpu_id: The GPU for benepar, or -1 for the CPU. By default the first GPU, if there is one.
        scheduler: The address of a Dask cluster to run the variants on.

    Returns:
        The contents of ``results.json``.
    """
    check_choice("the parser", parser or PARSERS[0], PARSERS)
    check_workers(workers)
    parallel = Parallel(workers or 1, scheduler)
    path = existing(config)
    treebanks = read_treebanks(
        path, path.parent if data is None else existing(data), parser, gpu_id
    )
    # Check the output path now, since the comparison may take an hour.
    for folder in () if output is None else (Path(output), *Path(output).parents):
        if folder.is_file():
            raise SemisrlError(f"{folder}: the output must be a folder, and this is a file")
    role_task = None
    if task:
        task_treebanks = [treebank for treebank in treebanks if treebank.has_task]
        if not (task_treebanks and all(treebank.benepar for treebank in task_treebanks)):
            raise SemisrlError("--task needs --parser benepar, and a treebank without task = false")
        from ...corpus.base_pipeline import load
        from ...experiments.task import Task

        role_task = Task(load(base), *task)
    neural = NeuralRuns(None if output is None else Path(output, "runs"), workers and 1)
    with deduplicated_logging():
        comparisons = (
            VariantComparison(treebank, workers, neural, role_task) for treebank in treebanks
        )
        compared = [
            (comparison.figures(parallel), comparison.example()) for comparison in comparisons
        ]
    results = {"version": VERSION, "treebanks": [figures for figures, _ in compared]}
    if output is not None:
        write_json(Path(output, "results.json"), results)
        write_report(compared, Path(output, "report.html"))
        logger.info(f"Wrote {Path(output, 'report.html')}")
    return results
