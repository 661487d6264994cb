import gc
import os
import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import matplotlib
import PIL.Image
import pytest
from hypothesis import HealthCheck, settings

from socialbandits.cli import main

matplotlib.use("Agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ.pop("SOCIALBANDITS_HUMAN_DATA", None)
# Or each of the many processes that tests start would compile the package's source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).with_name("startup"))])
)
# With so many libraries loaded, Python's own threshold spends a tenth of the time collecting.
gc.set_threshold(100_000)


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since the tests of servers and browsers mostly wait."""
    workers = yield
    return workers if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ else workers + 1


def pytest_collection_finish():
    """Keep the garbage collector from going through the modules and the tests again."""
    gc.freeze()


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def without_figures(monkeypatch):
    """Drawing takes most of a small study's time."""
    from socialbandits.results.analysis import Analysis
    from socialbandits.results.files import write_text

    def empty_page(self, result, folder, notices):
        write_text(folder.file("report.html"), "")

    monkeypatch.setattr(Analysis, "_write_page", empty_page)


@pytest.fixture
def blank_figures(monkeypatch):
    """The page is written and its figures are built, but their files hold one pixel."""

    def save_blank(figure, path, suffix):
        PIL.Image.new("1", (1, 1)).save(path, "PNG")

    monkeypatch.setattr("socialbandits.results.report.style.save", save_blank)


@pytest.fixture
def only_png(monkeypatch):
    """Every figure is drawn, but once: its SVG and PDF are empty."""
    from socialbandits.results.report import style

    def save_png(figure, path, suffix, save=style.save):
        save(figure, path, suffix) if suffix == ".png" else path.touch()

    monkeypatch.setattr(style, "save", save_png)


@pytest.fixture
def cli(here, capsys):
    """Runs the command line in an empty folder. Any other exception would be a traceback."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        code = stop.value.code
        return Ran(1, out, err + code) if isinstance(code, str) else Ran(code or 0, out, err)

    return run


@pytest.fixture
def client():
    """A Dask client, whose one worker is a thread of this process."""
    distributed = pytest.importorskip("distributed")
    inside = {"processes": False, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    inside["protocol"] = "tcp"
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=2, **inside) as local,
        distributed.Client(local) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium from PATH. With REQUIRE_BROWSER set, its absence is a failure."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path or not find_spec("playwright"):
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(
            "browser test: it needs chromium on PATH, and playwright"
        )
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=path, args=[*quiet, "--no-proxy-server"]
        )
        yield chromium
        chromium.close()
