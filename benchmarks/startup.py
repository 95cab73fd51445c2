"""The time that having the package installed adds to spacy.blank("en"), in fresh processes."""

import subprocess
import sys
from statistics import median

ROUNDS = 15
# Without our entry points, spaCy does just what it does where we are not installed.
HIDE = """
import catalogue
points = catalogue.AVAILABLE_ENTRY_POINTS
if isinstance(points, dict):
    points = [point for group in points.values() for point in group]
ours = lambda point: point.value.startswith("spacy_semisrl")
catalogue.AVAILABLE_ENTRY_POINTS = metadata.EntryPoints(p for p in points if not (hide and ours(p)))
"""
MEASURE = """
import sys, time, spacy
start = time.perf_counter()
spacy.blank("en")
print(time.perf_counter() - start)
assert ("spacy_semisrl" in sys.modules) != hide
"""


def seconds(hide: bool) -> float:
    program = f"from importlib import metadata\nhide = {hide}\n{HIDE}{MEASURE}"
    return float(subprocess.check_output([sys.executable, "-W", "ignore", "-c", program]))


def main() -> None:
    rounds = [(seconds(hide=True), seconds(hide=False)) for _ in range(ROUNDS)]
    without, installed = map(median, zip(*rounds, strict=True))
    print(
        f'spacy.blank("en"): {without:.3f} s without the package and {installed:.3f} s with it, '
        f"{installed - without:+.3f} s, {installed / without:.2f} times"
    )


if __name__ == "__main__":
    main()
