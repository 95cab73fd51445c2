"""Compare `treebank search` with NLTK's tgrep, from the files to the matches, in processor time."""

import os
import time
import warnings
from collections.abc import Callable
from pathlib import Path

from nltk import ParentedTree, tgrep

from spacy_semisrl.treebank import search

CRAFT = Path(os.environ.get("SEMISRL_DATA", "no data"), "treebanks", "craft", "penn")
EXAMPLE = Path(__file__).parents[1] / "examples" / "trees" / "penn-style.mrg"
# NLTK knows no functions, so categories are written in a way that means the same to both.
PATTERNS = [
    "/^NP\\b/ < /^PP\\b/",
    "/^VP\\b/ << (NNS < cells) !< MD",
    "JJ . (NN $, JJ)",
]


def count_with_nltk(pattern: str, files: list[Path]) -> int:
    """Return the number of matches that tgrep finds in files with one tree on each line."""
    compiled = tgrep.tgrep_compile(pattern)
    lines = (line for file in files for line in file.read_text("utf-8").split("\n") if line.strip())
    trees = (ParentedTree.fromstring(line, leaf_pattern=r"[^ ()]+") for line in lines)
    return sum(map(len, tgrep.tgrep_positions(compiled, trees)))


def count_with_ours(pattern: str, files: list[Path]) -> int:
    """Return the number of matches that `search` finds."""
    return sum(1 for _ in search(pattern, files))


def timed(
    count: Callable[[str, list[Path]], int], pattern: str, files: list[Path]
) -> tuple[int, float]:
    """Return the number of matches and the processor seconds that finding them took."""
    start = time.process_time()
    return count(pattern, files), time.process_time() - start


def main() -> None:
    """Check that both find as many matches, and print their times."""
    warnings.simplefilter("ignore", DeprecationWarning)
    files = sorted(CRAFT.glob("*.tree"))
    if not files:
        print("SEMISRL_DATA has no craft, so this runs on the small example.")
        files = [EXAMPLE]
    for pattern in PATTERNS:
        expected, nltk_seconds = timed(count_with_nltk, pattern, files)
        found, seconds = timed(count_with_ours, pattern, files)
        print(
            f"{pattern}: {found:,} matches (tgrep {expected:,}) in {seconds:.1f} s, "
            f"{seconds / nltk_seconds:.2f} of tgrep's {nltk_seconds:.1f} s",
            flush=True,
        )
        assert found == expected


if __name__ == "__main__":
    main()
