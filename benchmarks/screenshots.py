"""Takes the docs' screenshots with the Chromium on PATH."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

FIGURES = Path(__file__).parent.parent / "docs/figures"
COMMAND = [sys.executable, "-m", "socialbandits"]


@contextmanager
def serving(*arguments):
    command = [*COMMAND, *arguments, "--port", "0"]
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
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*COMMAND, "run", "viral", "--out", folder], check=True)
        page.goto(Path(folder, "report.html").as_uri())
        page.screenshot(path=FIGURES / "report.png")
    with serving("dashboard", "promoters") as address:
        page.goto(address)
        page.locator(".v-select").click()
        page.get_by_text("at random (group.promoters.size = 4)").click()
        expect(page.get_by_text("Press Reset")).to_be_visible()
        page.get_by_role("button", name="Reset").click()
        expect(page.locator("#groups")).to_contain_text("promoters")
        page.get_by_label("Pause at round").fill("300")
        page.get_by_role("button", name="Play").click()
        expect(page.locator("#round")).to_contain_text("Round 300")
        page.wait_for_timeout(1000)
        page.screenshot(path=FIGURES / "dashboard.png")
    with serving("lab", "--people", "2", "--agents", "2", "--time-limit", "30") as address:
        hosting = browser.new_page(viewport={"width": 1060, "height": 800})
        hosting.goto(address)
        page.set_viewport_size({"width": 390, "height": 680})
        page.goto(hosting.locator("td a").first.inner_text())
        page.click("#start")
        expect(hosting.locator(".progress")).to_contain_text("1 person has not joined")
        hosting.locator(".card").screenshot(path=FIGURES / "lab-host.png")
        hosting.locator(".hand-over").nth(1).click()
        hosting.click("#handing [value=yes]")
        for round_, key in enumerate("abaabaa", 1):
            expect(page.locator("#heading")).to_contain_text(f"round {round_} ")
            page.keyboard.press(key)
        expect(page.locator("#heading")).to_contain_text("round 8 ")
        page.screenshot(path=FIGURES / "lab-player.png")
