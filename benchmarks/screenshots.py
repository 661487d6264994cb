"""Takes the docs' screenshots with the Chromium on PATH, and times 1,000 dashboard rounds."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

FIGURES = Path(__file__).parent.parent / "docs/figures"


@contextmanager
def serving(*arguments):
    command = [sys.executable, "-m", "socialbandits", *arguments, "--port", "0"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            yield next(line for line in server.stdout if "http://" in line).split()[-1]
        finally:
            server.kill()


with sync_playwright() as playwright:
    expect.set_options(timeout=120_000)
    quiet = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
    page = browser.new_page(viewport={"width": 1500, "height": 1000})
    with serving("dashboard") as address:
        page.goto(address)
        expect(page.locator("img[class*=picture-]")).to_have_count(4)
        page.get_by_role("button", name="▶").click()
        started = time.perf_counter()
        expect(page.get_by_text(re.compile(r"(Step|Time): \d{4}"))).to_be_visible()
        print(f"1,000 rounds took {time.perf_counter() - started:.0f} s")
        page.get_by_role("button", name="❚❚").click()
        page.wait_for_timeout(1500)
        page.screenshot(path=FIGURES / "dashboard.png")
    with serving("lab", "--people", "1", "--agents", "3") as address:
        page.set_viewport_size({"width": 1000, "height": 480})
        page.goto(address)
        link = page.locator("td a").inner_text()
        page.screenshot(path=FIGURES / "lab-host.png")
        page.set_viewport_size({"width": 400, "height": 680})
        page.goto(link)
        for round_, key in enumerate("abaabaa", 1):
            expect(page.locator("#heading")).to_contain_text(f"round {round_} ")
            page.keyboard.press(key)
        expect(page.locator("#heading")).to_contain_text("round 8 ")
        page.screenshot(path=FIGURES / "lab-player.png")
