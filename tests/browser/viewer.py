"""Drives the viewer in a browser page."""

import sys
from pathlib import Path
from urllib.parse import urlencode

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "api"))

from daemon import ROOT, TOY_FIREFOX, TOY_FIREFOX_GZIPPED, TOY_MARIAN, Daemon  # noqa: E402

__all__ = [
    "FIXED",
    "LSTM",
    "ROOT",
    "SENTENCE",
    "T5",
    "TOY_FIREFOX",
    "TOY_FIREFOX_GZIPPED",
    "TOY_MARIAN",
    "Daemon",
    "Viewer",
    "number",
]

T5, LSTM, FIXED = "google-t5/t5-small", "lstm-en-fr", "lstm-en-fr-fixed"
SENTENCE = "The red car is parked outside."


def number(text):
    """The value of a reading such as "−1.5", "93%" or "2.31 bits"."""
    return float(text.replace("−", "-").removesuffix("%").removesuffix(" bits"))


class Viewer:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.errors, self.requests = [], []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda note: note.type in ("error", "warning") and self.errors.append(note.text))
        page.on("request", lambda request: self.requests.append(request))

    def open(self, view="", **state):
        self.visit(f"{self.url}/#{view}?{urlencode(state)}" if view else f"{self.url}/")
        return self

    def visit(self, address):
        self.page.goto("about:blank")
        self.page.goto(address)
        self.settle()

    def settle(self):
        self.page.wait_for_selector("main[aria-busy=false]")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        self.settle()

    def choose(self, label, value):
        self.page.get_by_label(label, exact=True).select_option(value)
        self.settle()

    def type(self, text):
        self.page.get_by_label("Text", exact=True).fill(text)
        self.settle()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def numbers(self, selector):
        return [number(text) for text in self.texts(selector)]

    def centre(self, selector):
        element = self.page.locator(selector)
        element.scroll_into_view_if_needed()
        box = element.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()
        self.settle()

    def swipe(self, start, end):
        """A drag with a finger."""
        session = self.page.context.new_cdp_session(self.page)
        for i in range(6):
            x, y = (a + (b - a) * i / 5 for a, b in zip(start, end, strict=True))
            touch = {"type": "touchMove" if i else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            session.send("Input.dispatchTouchEvent", touch)
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.settle()

    def sent(self, route):
        """The bodies posted to /v1/ROUTE, oldest first."""
        return [request.post_data_json for request in self.requests if request.url.endswith(f"/v1/{route}")]

    def link(self):
        self.page.get_by_role("button", name="Copy link").click()
        self.page.get_by_text("Link copied.").wait_for()
        return self.page.evaluate("navigator.clipboard.readText()")

    def expect_refusals(self, status):
        """Chromium logs each refused request as an error; this takes out those with `status`."""
        expected = [error for error in self.errors if f"status of {status}" in error]
        assert expected
        self.errors[:] = [error for error in self.errors if error not in expected]
