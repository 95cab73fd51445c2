"""The time that the page of `view` takes to open with 10,000 sentences, against one with 10."""

import shutil
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

import spacy_semisrl

from workload import annotated

ROUNDS = 5
ACCEPT = """() => {
  const start = performance.now();
  document.querySelector("[data-action=accept]").click();
  return (performance.now() - start) / 1000;
}"""


def seconds(browser: Browser, path: Path) -> float:
    with browser.new_context() as context:
        page, start = context.new_page(), time.perf_counter()
        page.goto(path.as_uri())
        page.locator("#rows > li").first.wait_for()
        return time.perf_counter() - start


def seconds_to_accept(browser: Browser, path: Path) -> float:
    """The median over some rows, from the key to the next row being chosen."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(path.as_uri())
        return median(page.evaluate(ACCEPT) for _ in range(ROUNDS))


def main() -> None:
    if not shutil.which("chromium"):
        print("chromium is not on PATH, so the page is not measured.")
        return
    records = list(islice(cycle(record for record in annotated() if record.frames), 10_000))
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        small, large = Path(folder, "small.html"), Path(folder, "large.html")
        spacy_semisrl.view(records[:10], small)
        spacy_semisrl.view(records, large)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rounds = [(seconds(browser, small), seconds(browser, large)) for _ in range(ROUNDS)]
        few, many = map(min, zip(*rounds, strict=True))
        print(
            f"{len(records):,} sentences with {sum(len(r.frames) for r in records):,} frames, "
            f"{large.stat().st_size / 1e6:.0f} MB: {many:.2f} s, {many / few:.1f} times that of 10"
        )
        print(f"Accepting a row there takes {seconds_to_accept(browser, large):.2f} s")


if __name__ == "__main__":
    main()
