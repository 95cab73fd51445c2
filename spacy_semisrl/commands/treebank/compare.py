"""`semisrl treebank compare`."""

from pathlib import Path
from typing import Any

from ...corpus.workers import Parallel
from ...defaults import DEFAULT_BASE
from ...diagnostics import deduplicated_logging, logger
from ...errors import SemisrlError, check_choice
from ...experiments.neural_runs import NeuralRuns
from ...experiments.variants import Comparison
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

    The config's paths are taken from `data`, or from its own folder. The figures are written to
    ``results.json`` and ``report.html`` in `output`. `task` has the annotations on which a role
    labeler is trained and tested over each variant's parser.
    """
    check_choice("the parser", parser or PARSERS[0], PARSERS)
    check_workers(workers)
    parallel = Parallel(workers or 1, scheduler)
    path = existing(config)
    treebanks = read_treebanks(
        path, path.parent if data is None else existing(data), parser, gpu_id
    )
    # The work may take an hour, so this must not wait for the writing.
    for folder in () if output is None else (Path(output), *Path(output).parents):
        if folder.is_file():
            raise SemisrlError(f"{folder}: the output must be a folder, and this is a file")
    roles = None
    if task:
        tasked = [treebank for treebank in treebanks if treebank.has_task]
        if not (tasked and all(treebank.benepar for treebank in tasked)):
            raise SemisrlError("--task needs --parser benepar, and a treebank without task = false")
        from ...corpus.base_pipeline import load
        from ...experiments.task import Task

        roles = Task(load(base), *task)
    neural = NeuralRuns(None if output is None else Path(output, "runs"), workers and 1)
    with deduplicated_logging():
        comparisons = (Comparison(treebank, workers, neural, roles) for treebank in treebanks)
        compared = [(its.figures(parallel), its.example()) for its in comparisons]
    results = {"version": VERSION, "treebanks": [figures for figures, _ in compared]}
    if output is not None:
        write_json(Path(output, "results.json"), results)
        write_report(compared, Path(output, "report.html"))
        logger.info(f"Wrote {Path(output, 'report.html')}")
    return results
