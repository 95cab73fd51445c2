"""The latencies of `semisrl annotate` in Chromium, with 500 annotations and 20,000 raw sentences.

It measures while the raw text is still being parsed, and again afterwards. The
times are wall-clock ones, since the limits are: 0.2 s for the next sentence, and 20 s for a
correction to reach the guesses. The text is CASIE's and then the other event corpora's.
"""

import itertools
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

import spacy_semisrl
from spacy_semisrl import Record

EVENTS = Path(os.environ.get("SEMISRL_DATA", "no data"), "events")
ANNOTATIONS, SENTENCES, DECISIONS, CORRECTIONS = 500, 20_000, 20, 3
NUMBERS = itertools.count()

# Notes the seconds from each key to the next painted frame, and to the server's confirmation.
PROBE = """() => {
  window.times = { shown: [], saved: [], inTraining: 0 };
  const annotated = () => [...inventory.frames.values()].reduce((sum, { count }) => sum + count, 0);
  window.untrained = () => annotated() - store.status.trainedOn;
  window.duplicates = untrained();
  addEventListener("keydown", ({ key, timeStamp }) => {
    if (key !== "a") return;
    const [before, since] = [store.frontId, () => (performance.now() - timeStamp) / 1000];
    const when = (isDone, list) => requestAnimationFrame(() =>
      isDone() ? setTimeout(() => list.push(since())) : when(isDone, list));
    times.inTraining += store.status.model === "training";
    when(() => store.frontId && store.frontId !== before, times.shown);
    when(() => !store.hasUnsaved(), times.saved);
  }, true);
}"""


def write_inputs(folder: Path) -> None:
    corpora = [EVENTS / name / "train.jsonl" for name in ("casie", "wlp", "phee")]
    seeds, texts, count = [], {}, 0
    for record in spacy_semisrl.read(corpora):
        if record.frames and count < ANNOTATIONS:
            seeds.append(record)
            count += len(record.frames)
        elif len(texts) < SENTENCES:
            texts[record.text] = Record(record.text)
    spacy_semisrl.write(seeds, folder / "seeds.jsonl")
    spacy_semisrl.write(list(texts.values()), folder / "text.jsonl")


def seconds_until(page: Page, condition: str) -> float:
    start = time.perf_counter()
    page.wait_for_function(f"() => {condition}", polling=50, timeout=900_000)
    return time.perf_counter() - start


def measure(page: Page, title: str) -> None:
    page.evaluate("() => Object.assign(times, { shown: [], saved: [], inTraining: 0 })")
    for number in range(DECISIONS):
        page.keyboard.press("a")
        seconds_until(page, f"times.shown.length > {number} && times.saved.length > {number}")
        time.sleep(1)
    times, corrections = page.evaluate("times"), []
    for _ in range(CORRECTIONS):
        # The second comes just after a round of training has begun, which is the worst moment.
        for _ in range(2):
            page.locator("[aria-current] .own .word:not(.target)").last.click()
            page.keyboard.type(name := f"Frame{next(NUMBERS)}")
            page.locator("#options li", has_text=f"New frame {name}").click()
            page.keyboard.press("a")
            time.sleep(0.5)
        corrections.append(0.5 + seconds_until(page, "untrained() <= duplicates"))
    print(f"{title}; {times['inTraining']} of {DECISIONS} decisions fell into a training:")
    for name, values in (
        ("the next sentence shows", times["shown"]),
        ("a decision shows as saved", times["saved"]),
        ("a correction reaches the guesses", corrections),
    ):
        print(f"  {name}: median {median(values):.3f} s, longest {max(values):.3f} s", flush=True)


def main() -> None:
    if not (shutil.which("chromium") and EVENTS.is_dir()):
        print("annotate is not measured: it needs chromium on PATH, and SEMISRL_DATA.")
        return
    command = [sys.executable, "-m", "spacy_semisrl", "annotate", "seeds.jsonl", "--no-browser"]
    command += ["--text", "text.jsonl", "--port", "0"]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_inputs(Path(folder))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1600, "height": 1600})
        environment = os.environ | {"SEMISRL_CACHE": str(Path(folder, "cache"))}
        start = time.perf_counter()
        with subprocess.Popen(
            command, cwd=folder, env=environment, stderr=subprocess.PIPE
        ) as server:
            try:
                found = (re.search(rb"http\S+", line) for line in server.stderr)
                page.goto(next(filter(None, found))[0].decode())
                print(f"The page opens after {time.perf_counter() - start:.0f} s", flush=True)
                seconds_until(page, "store?.frontId")
                print(f"The first guess comes after {time.perf_counter() - start:.0f} s")
                page.evaluate(PROBE)
                measure(page, "While the text is parsed")
                seconds_until(page, "store.status.parsed === store.status.sentences")
                print(f"All is parsed after {time.perf_counter() - start:.0f} s")
                measure(page, "Afterwards")
            finally:
                server.kill()
                _, _, used = os.wait4(server.pid, 0)
        print(f"The server took {used.ru_utime:.0f} s of CPU and {used.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
