"""The manual's examples run, page by page, as a reader would type them."""

import doctest
import re
import shlex
import sys
from importlib import import_module

import pytest

import socialbandits as sb
from socialbandits.world.hook_inputs import INPUTS
from tests.helpers import ROOT, write

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if re.search("^```(python|bash|toml)", page.read_text("utf-8"), re.MULTILINE)
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, cli, here, monkeypatch):
    monkeypatch.syspath_prepend(here)
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    scope = {"__name__": "__main__"}
    for language, file, code in BLOCK.findall(page.read_text("utf-8")):
        if file:
            write(file, code)
        if language == "toml":
            assert len(sb.run(file, runs=2).summary())
        elif language == "python" and not file:
            exec(compile(code, str(page), "exec"), scope)
        elif language == "bash":
            for line in code.splitlines():
                ran = cli(*shlex.split(line)[1:])
                assert ran.code == 0, ran.err


@pytest.mark.parametrize("name", ["simulate", "Learner"])
def test_docstring_examples_run(name):
    failed, tried = doctest.testmod(import_module(getattr(sb, name).__module__))
    assert tried > 0
    assert failed == 0


def test_the_reference_lists_exactly_the_public_names():
    listed = re.findall(r"^::: .*\.(\w+)$", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(sb.__all__)


def test_the_manual_gives_every_inputs_meaning():
    page = (ROOT / "docs/own-policy.md").read_text("utf-8")
    assert [row.name for row in INPUTS.values() if row.meaning not in page] == []
