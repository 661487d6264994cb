from contextlib import closing

import pytest

from socialbandits.lab.database import Lab
from tests.lab.helpers import serving


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("lab") / "lab.sqlite", "--games", 0) as served:
        yield served


@pytest.fixture
def stored(here):
    """A lab with no server."""
    with closing(Lab(here / "lab.sqlite")) as opened:
        yield opened
