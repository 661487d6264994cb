"""The command line takes what people type, and never rounds or drops a value."""

import pytest

from socialbandits.cli import command_line
from socialbandits.cli.lists import with_one_value_each
from tests.helpers import write

APP = command_line()
COUNTS = [
    (name, each.name)
    for name in APP
    if not name.startswith("-")
    for each in APP[name].assemble_argument_collection()
    if each.name.startswith("--") and each.hint in (int, int | None)
]


def test_no_whole_number_is_rounded(cli):
    assert ("run", "--runs") in COUNTS
    needed = {"bound": ["--means", 1, 0], "fit": ["x", "--policy", "x"], "lab": [], "reproduce": []}
    for command, option in COUNTS:
        ran = cli(command, *needed.get(command, ["x"]), option, "2.7")
        assert (ran.code, "2.7 is not a whole number" in ran.err) == (2, True), (command, option)


def test_an_option_given_twice_takes_its_last_value():
    _, given, _ = APP.parse_args(["run", "topologies", "--runs", "3", "--runs", "4"])
    assert given.arguments["runs"] == 4


@pytest.mark.parametrize("code", ["none", "NULL", "-1", "-"])
def test_a_code_that_looks_like_nothing_or_an_option_stays_text(code):
    _, given, _ = APP.parse_args(["ties", "plays.csv", "--missed", code])
    assert given.arguments["of_recording"].missed == code


def test_a_recording_may_come_before_or_after_a_list(cli):
    write("plays.csv", "round,arm\n1,A\n2,B\n3,A\n")
    first = cli("replay", "plays.csv", "--runs", 3, "--means", 0.6, 0.4)
    assert first.code == 0
    assert cli("replay", "--runs", 3, "--means", 0.6, 0.4, "plays.csv") == first
    assert (
        cli("replay", "--means", 0.1, 0.9, "plays.csv", "--runs", 3, "--means", 0.6, 0.4) == first
    )


@pytest.mark.parametrize(
    "line",
    [
        "fit --policy a b x.csv --arms -1,1 --means -0.5 0.5 --alone y.csv --relation -ve",
        "fit x.csv --means=-0.5,0.5 y.csv --policy a b --relation -ve --arms 2 --arms -1,1",
    ],
)
def test_files_keep_their_order_among_lists_and_values_with_a_minus_sign(line):
    given = APP.parse_args(with_one_value_each(line.split()))[1].arguments
    assert list(map(str, [given["file"], *given["more_files"]])) == ["x.csv", "y.csv"]
    assert (given["policy"], given["means"]) == (["a", "b"], "-0.5,0.5")
    assert (given["of_recording"].arms, given["of_graph"].relation) == ("-1,1", "-ve")
