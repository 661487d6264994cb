import pytest

import socialbandits as sb
from socialbandits.lab.settings import chances_in
from tests.helpers import write


@pytest.fixture
def asked(cli, monkeypatch):
    """The design that a command would serve, and what it says."""
    designs = []
    monkeypatch.setattr(
        "socialbandits.lab.hosting.serve_lab",
        lambda _, settings, *rest: designs.append(settings.design()),
    )

    def ask(*options):
        said = cli("lab", *options).err
        return designs.pop() if designs else None, said

    return ask


@pytest.mark.parametrize("text", ["0.6 0.4", "0.6, 0.4,", " 0.6,0.4 ", "0.6;; .4;", ",0.6\t0.4"])
def test_a_stray_separator_makes_no_arm(text):
    assert chances_in(text) == [0.6, 0.4]


@pytest.mark.parametrize("text", ["0,6 0,4", "0,6; 0,4", "0.6 and 0.4"])
def test_other_chances_are_refused_with_an_example(text):
    with pytest.raises(sb.InputError, match=r"as in 0\.6 0\.4"):
        chances_in(text)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"means": "60 40"}, "the list of chances"),
        ({"means": "0.6"}, "the list of chances"),
        ({"rounds": 5000}, "the number of rounds"),
        ({"time_limit": 0.1}, "the time limit in seconds"),
        ({"people": 0}, "at least one person"),
        ({"people": 51}, "at most 50 seats"),
    ],
)
def test_the_forms_errors_use_the_forms_words(lab, typed, words):
    values = lab.get(f"{lab.host}/form").json()["values"]
    assert words in lab.post(f"{lab.host}/form", json=values | typed).json()["detail"]


def test_a_graph_sets_the_seats_and_refuses_what_contradicts_it(asked):
    write("room.csv", "source,target\nAna,Ben\nBen,Cy\n")
    design, _ = asked("--graph", "room.csv", "--agents", 1, "--people", 2)
    assert (design.labels(), design.policies) == (["Ana", "Ben", "Cy"], {"Cy": "target-ucb"})
    assert "leave out --network" in asked("--graph", "room.csv", "--network", "loop")[1]
    assert "a game needs 3; leave --people out" in asked("--graph", "room.csv", "--people", 4)[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_hosts_text_comes_from_a_file(asked, encoding):
    write("consent.txt", "Café <b>rules</b>\n".encode(encoding))
    assert asked("--instructions", "consent.txt")[0].instructions == "Café <b>rules</b>"


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"%PDF-1.7", "save it as plain text"), (b"x" * 10_001, "cut it to 10,000")],
    ids=["pdf", "long"],
)
def test_a_text_that_cannot_be_shown_is_refused(asked, content, message):
    design, said = asked("--instructions", write("consent.txt", content))
    assert design is None
    assert message in said


@pytest.mark.parametrize("command", ["lab", "dashboard"])
def test_without_its_extra_a_command_says_how_to_install_it(cli, monkeypatch, command):
    monkeypatch.setattr("socialbandits.core.serving.find_spec", lambda name: None)
    assert f'pip install ".[{command}]"' in cli(command).err
