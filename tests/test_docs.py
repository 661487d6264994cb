"""The manual's examples run, page by page, as a reader would type them."""

import doctest
import re
import shlex
from inspect import getmodule

import pytest

import socialbandits as sb
from socialbandits.world.hook_inputs import INPUTS
from tests.helpers import ROOT, write

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if re.search("^```(python|bash|toml)", page.read_text("utf-8"), re.MULTILINE)
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_examples_run(page, cli, request):
    if page.parent.name != "tutorial":  # its reports stand for all, since drawing is slow
        request.getfixturevalue("without_figures")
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


def docstring_examples():
    """Those of every module that holds a public name, or a base class of one."""
    public = [getattr(sb, name) for name in sb.__all__]
    modules = {getmodule(x) for each in public for x in getattr(each, "__mro__", [each])}
    ours = [each for each in modules if each.__name__.startswith("socialbandits")]
    found = [test for module in ours for test in doctest.DocTestFinder().find(module)]
    return sorted(test for test in found if test.examples)


@pytest.mark.parametrize("examples", docstring_examples(), ids=lambda each: each.name)
def test_docstring_examples_run(examples, here, without_figures):
    assert doctest.DocTestRunner(verbose=False).run(examples).failed == 0


def test_the_reference_lists_exactly_the_public_names():
    page = (ROOT / "docs/reference/api.md").read_text("utf-8")
    listed = re.findall(r"^::: socialbandits\.(\w+)$", page, re.MULTILINE)
    assert sorted(listed) == sorted(sb.__all__)


def test_the_manual_gives_every_inputs_meaning():
    page = (ROOT / "docs/reference/hooks.md").read_text("utf-8")
    assert [row.name for row in INPUTS.values() if row.meaning not in page] == []
