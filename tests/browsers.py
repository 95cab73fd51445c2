"""The annotation page as a user meets it, with real keys and a real mouse, in two browsers.

Playwright drives Chromium. It cannot drive a stock Firefox, which Mozilla's Marionette does.
"""

import json
import random
import shutil
import socket
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from spacy_semisrl import read, view

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
WIDTH, HEIGHT = 1280, 900
in_both_browsers = pytest.mark.parametrize(
    "tab", ["chromium", pytest.param("firefox", marks=pytest.mark.slow)], indirect=True
)

# Returns the middle of an element of a row, or of the whole page, after scrolling to it.
_PLACE = """(selector, text, row) => {
  const scope = row === null ? document : document.querySelectorAll("#rows > li")[row];
  const found = [...scope.querySelectorAll(selector)].find((e) => !text || e.textContent === text);
  found.scrollIntoView({ block: "nearest" });
  const { left, right, top, bottom } = found.getClientRects()[0];
  return [Math.round((left + right) / 2), Math.round((top + bottom) / 2)];
}"""
# Returns the middles of what is in sight of the chosen row, the palette and the list of names.
_PLACES = """() => [...document.querySelectorAll(
  "[aria-current] :is(.word, .own .name, .handle, button), #options li, #extras button, .rename")]
  .flatMap((found) => [...found.getClientRects()])
  .map(({ x, y, width, height }) => [Math.round(x + width / 2), Math.round(y + height / 2)])
  .filter(([, y]) => y > 120 && y < innerHeight)"""
# Returns each row as the line of .roles that it looks like, for roles that do not overlap.
_ROWS = """() => [...document.querySelectorAll("#rows .own")].map((sentence) =>
  [...sentence.children].map((part) =>
    (part.querySelector(".handle.start") ? "[" : "")
    + (part.querySelector(".frame") ? "(@" : part.matches(".label") ? "(" : "")
    + part.textContent
    + (part.matches(".label") ? ")" : "")
    + (part.querySelector(".handle.end") ? "]" : "")).join(""))"""


def eventually(condition, seconds=300):
    """Wait until a function returns something true. A first training compiles the models."""
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "the condition did not come true"
        time.sleep(0.05)
    return result


def opened(tab, folder, annotations, **options):
    """Write the page of `view`, and open it."""
    view(annotations, folder / "page.html", **options)
    return tab.open((folder / "page.html").as_uri())


class Tab:
    """What both browsers can do. `actions` counts the keys, clicks and drags."""

    actions = 0

    def open(self, url):
        self.goto(url)
        return self.ready()

    def ready(self):
        eventually(lambda: self.js("() => 'ready' in document.body.dataset"))
        return self

    def texts(self, selector):
        return self.js(
            "(s) => [...document.querySelectorAll(s)].map((e) => e.textContent)", selector
        )

    def text(self, selector):
        return " ".join(self.texts(selector))

    def is_shown(self, selector):
        return self.js("(s) => document.querySelector(s).checkVisibility()", selector)

    def rows(self):
        return self.js(_ROWS)

    def place(self, selector, text=None, row=None):
        return self.js(_PLACE, selector, text, row)

    def word(self, text, row=0):
        return self.place(".own .word", text, row)

    def click(self, selector, text=None, row=None):
        self.drag(self.place(selector, text, row))

    def double_click(self, selector, text=None):
        self.click_twice(self.place(selector, text))

    def drag(self, *places):
        self.actions += 1
        self.move_pressed(places)

    def select(self, words, row=0):
        """Drag from the first to the last of some words."""
        first, *others = words.split()
        self.drag(self.word(first, row), *(self.word(word, row) for word in others[-1:]))

    def name(self, words, name, row=0):
        self.select(words, row)
        self.type(name, "Enter")

    def rename(self, old, new):
        """Rename everywhere, by keys, as the list of names moves while a model is trained."""
        buttons = "[...document.querySelectorAll('#inventory button')]"
        self.js(f"(old) => {buttons}.find((button) => button.textContent === old).focus()", old)
        self.press("Enter", *new, "Enter")

    def type(self, text, *keys):
        self.press(*text, *keys)

    def press(self, *keys):
        self.actions += len(keys)
        self.press_each([key.split("+") if len(key) > 1 else [key] for key in keys])

    def options(self):
        """Return the palette's names, each after its key."""
        return self.js(
            """() => [...document.querySelectorAll("#options [role=option]")].map(
              ({ children: [key, name] }) => `${key.textContent} ${name.textContent}`.trim())"""
        )

    def act_at_random(self, seed, count):
        """Press keys, and click and drag on the rows, as a user might who does not look."""
        generator = random.Random(seed)
        keys = [*"aarnsuuyzjkjfv@@&-1122+Q", "Enter", "Tab", "Escape", "Delete", "ArrowRight"]
        for _ in range(count):
            places = self.js(_PLACES)
            if places and generator.random() < 0.4:
                self.drag(*generator.choices(places, k=generator.choice([1, 2])))
            else:
                self.js("() => ([typingUntil, palette.lastNumber] = [0, null])")
                self.press(generator.choice(keys))
        self.press("Escape")

    def set_filter(self, name, value):
        self.js(
            """(name, value) => {
              const field = document.querySelector(`[name=${name}]`);
              field.value = value;
              field.dispatchEvent(new Event("input", { bubbles: true }));
            }""",
            name,
            value,
        )

    def downloaded(self, folder):
        self.download(folder / "reviewed.jsonl")
        return read(folder / "reviewed.jsonl")


class ChromiumTab(Tab):
    """It notes each script error, and each request to anything but its own file or server."""

    def __init__(self, context, faults):
        self.page, self._faults = context.new_page(), faults
        self.page.on("pageerror", lambda error: faults.append(error.stack))
        self.page.on("dialog", lambda dialog: dialog.accept())
        own = ("file:", "blob:", "http://127.0.0.1:")
        self.page.on("request", lambda it: it.url.startswith(own) or faults.append(it.url))
        self.goto, self.close = self.page.goto, self.page.close

    def another(self):
        return ChromiumTab(self.page.context, self._faults)

    def reload(self):
        self.page.reload()
        self.ready()

    def js(self, function, *arguments):
        return self.page.evaluate(f"(all) => ({function})(...all)", list(arguments))

    def move_pressed(self, places):
        self.page.mouse.move(*places[0])
        self.page.mouse.down()
        for place in places[1:]:
            self.page.mouse.move(*place, steps=2)
        self.page.mouse.up()

    def click_twice(self, place):
        self.page.mouse.dblclick(*place)

    def press_each(self, chords):
        for keys in chords:
            self.page.keyboard.press("+".join(keys))

    def resize(self, width):
        self.page.set_viewport_size({"width": width, "height": HEIGHT})

    def download(self, path):
        with self.page.expect_download() as download:
            self.click("[data-action=download]")
        download.value.save_as(path)


class FirefoxTab(Tab):
    def __init__(self, client, downloads):
        self._client, self._downloads = client, downloads
        self._handle = client.open(type="tab", focus=True)["handle"]

    @property
    def client(self):
        if self._client.window != self._handle:
            self._client.switch_to_window(self._handle)
        return self._client

    def another(self):
        return FirefoxTab(self.client, self._downloads)

    def goto(self, url):
        self.client.navigate(url)

    def close(self):
        self._client.switch_to_window(self.client.close()[0])

    def reload(self):
        self.client.refresh()
        self.ready()

    def js(self, function, *arguments):
        script = f"return ({function})(...{json.dumps(arguments)})"
        return self.client.execute_script(script, sandbox=None)

    def move_pressed(self, places):
        mouse = self.client.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(*places[0]).pointer_down()
        for place in places[1:]:
            mouse.pointer_move(*place)
        mouse.pointer_up().perform()

    def click_twice(self, place):
        mouse = self.client.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(*place).click().click().perform()

    def press_each(self, chords):
        from marionette_driver.keys import Keys

        keyboard = self.client.actions.sequence("key", "keyboard")
        for keys in chords:
            codes = [getattr(Keys, k.upper().replace("ARROW", "")) if k[1:] else k for k in keys]
            for code in codes:
                keyboard.key_down(code)
            for code in reversed(codes):
                keyboard.key_up(code)
        keyboard.perform()

    def resize(self, width):
        """Firefox's window is at least 450 to 500 pixels wide."""
        self.client.set_window_rect(width=width, height=HEIGHT + 100)
        eventually(lambda: self.js("() => innerWidth") <= max(width, 500))

    def download(self, path):
        self.click("[data-action=download]")
        file = self._downloads / path.name
        eventually(lambda: file.exists() and file.stat().st_size)
        shutil.move(file, path)


@contextmanager
def chromium():
    """Yield a function for a `with` block, whose tab has an empty storage."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")

    @contextmanager
    def new_tab():
        faults = []
        with browser.new_context(viewport={"width": WIDTH, "height": HEIGHT}) as context:
            yield ChromiumTab(context, faults)
        assert not faults, faults[0]

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield new_tab


@contextmanager
def firefox(folder):
    """Like `chromium`. Tests do not share storage, as each has its own file or port."""
    if not FIREFOX:
        pytest.skip("firefox is not on PATH")
    from marionette_driver.marionette import Marionette

    @contextmanager
    def new_tab():
        client.set_window_rect(width=WIDTH, height=HEIGHT + 100)
        try:
            yield FirefoxTab(client, folder)
        finally:
            for handle in set(client.window_handles) - {first}:
                client.switch_to_window(handle, focus=False)
                client.close()
            client.switch_to_window(first)

    preferences = {"browser.download.dir": str(folder), "browser.download.folderList": 2}
    preferences["browser.download.alwaysOpenPanel"] = False
    log = str(folder / "gecko.log")
    client = Marionette(
        app="fxdesktop",
        bin=FIREFOX,
        port=_free_port(),
        headless=True,
        prefs=preferences,
        gecko_log=log,
    )
    try:
        client.start_session()
        first = client.current_window_handle
        yield new_tab
    finally:
        client.cleanup()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
