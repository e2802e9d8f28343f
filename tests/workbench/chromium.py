"""`assay workbench` in a process of its own, and what the browser tests do on its pages."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import yaml
from filelock import FileLock
from playwright.sync_api import expect

ASSAY = [sys.executable, "-m", "validation_assets"]
PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


class Served:
    def __init__(self, store):
        self.store = store
        self._start("0")

    def _start(self, port):
        command = [*ASSAY, "workbench", "--port", port, "--out", self.store]
        self._process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
        self.address = next(line for line in self._process.stderr if "http://" in line).split()[-1]

    def stop(self):
        with self._process:
            os.killpg(self._process.pid, signal.SIGINT)  # as Ctrl-C does

    def queue_held(self):
        """No experiment starts meanwhile, so none can finish before the test has looked."""
        (folder := self.store / "experiments").mkdir(exist_ok=True)
        return FileLock(folder / "turn.lock")

    def restart(self, meanwhile=lambda: None):
        self.stop()
        try:
            meanwhile()
        finally:
            self._start(self.address.rpartition(":")[2])


def look(page, name):
    """No page may be wider than a phone or a laptop."""
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        if folder := os.environ.get("ASSAY_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def upload(page, file):
    page.goto("/")
    page.get_by_label("Table to upload").set_input_files(file)


def settle(page):
    """Waits until the page shows what follows from every change."""
    page.evaluate("document.activeElement.blur()")
    expect(page.locator("#draft:not([aria-busy], .unchecked)")).to_be_attached()


def shown_case(page):
    page.locator("#case").wait_for()
    settle(page)
    return yaml.safe_load(page.locator("#yaml").inner_text())
