"""A result folder holds nothing of the user's that the study did not use."""

import gzip
import shutil
import threading
import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.core.folder_paths import without_folders
from socialbandits.core.input_files import UsedColumns
from socialbandits.scenario.parse import read_study
from socialbandits.scenario.wording import in_words
from socialbandits.study.simulation import plan
from tests.helpers import ROOT, SMALL, TWO_ARMS, contents, unpacked, workbook, write, zipped

PLAYS = "round,email,player,arm,reward\n" + "".join(
    f"{t},secret@{who}.org,{who},{'AB'[(t + n) % 3 > 0]},{t % 2}\n"
    for t in range(1, 13)
    for n, who in enumerate(["ana", "ben"])
)
EDGES = "source,target,email,weight\na,b,secret,1\nb,c,secret,2\nc,d,secret,3\nd,a,secret,1\n"
NODES = "email,id,club,age\nsecret,a,x,1\n2,b,x,2\n3,c,y,3\n4,d,y,4\n"
REWARDS = "email,arm,reward\nsecret,a,1\nsecret,a,0\nsecret,b,0.25\nsecret,b,1\n"
FORMS = {
    "csv": str.encode,
    "csv.gz": lambda text: gzip.compress(text.encode()),
    "zip": lambda text: zipped({"README": b"secret", "t.csv": text.encode()}),
    "xlsx": lambda text: workbook(edges=[x.split(",") for x in text.split()], secret=[["secret"]]),
}
WITH_NODES = {"kind": "file", "path": "edges.csv", "nodes": "nodes.csv"}


@pytest.fixture
def tables(here):
    for name, text in {"plays": PLAYS, "edges": EDGES, "nodes": NODES, "rewards": REWARDS}.items():
        write(f"{name}.csv", text)


def holding(folder, *texts):
    """Return the files that hold any of the texts, however they are packed."""
    found = {name: unpacked(data) for name, data in contents(folder).items()}
    for name in (name for name in found if name.endswith(".parquet")):
        found[name] += pd.read_parquet(Path(folder, name)).to_csv().encode()
    return [name for name, data in found.items() if any(text.encode() in data for text in texts)]


def study(*conditions, **more):
    named = [{"name": str(n), "policy": "target-ucb"} | x for n, x in enumerate(conditions)]
    return {"rounds": 12, "runs": 2, "bandit": {"means": [0.6, 0.4]}, "condition": named} | more


def archived(name):
    (path,) = Path("out/inputs").glob(f"*/{name}")
    return path


def check_is_the_same_study(monkeypatch, scenario):
    """The folder's scenario and the first one both find all the work done, and change nothing."""
    before = contents("out/inputs"), contents("out/tables")
    with monkeypatch.context() as patch:
        patch.delattr(plan, "play_chunk")
        for each in ("out/scenario.toml", scenario):
            sb.run(each, "out")
            assert (contents("out/inputs"), contents("out/tables")) == before
    sb.load("out").history(0)


@pytest.mark.parametrize("form", FORMS)
def test_no_table_is_archived_with_columns_that_were_not_used(
    here, without_figures, monkeypatch, form
):
    plays, edges, nodes, rewards = (
        write(f"{n}.{form}", FORMS[form](x)) for n, x in enumerate([PLAYS, EDGES, NODES, REWARDS])
    )
    network = {"kind": "file", "path": edges, "nodes": nodes, "weight": False}
    group = {"name": "x", "where": {"club": "x"}, "policy": {"kind": "replay", "path": plays}}
    scenario = study(
        {"network": network, "group": [group]},
        {"network": network | {"weight": "weight"}, "traits": {"age": {"attribute": "age"}}},
        bandit={"kind": "resampled", "path": rewards},
    )
    sb.run(scenario, "out")
    assert holding("out", "secret", "email") == []
    check_is_the_same_study(monkeypatch, scenario)


def test_replay_keeps_only_the_plays_and_overwriting_removes_an_old_copy(cli, without_figures):
    command = [
        "replay",
        write("plays.csv", PLAYS),
        "--means",
        0.6,
        0.4,
        "--runs",
        2,
        "--out",
        "out",
    ]
    shutil.copytree(ROOT / "tests/fixtures/result-2-replay", "out")
    assert cli(*command, "--overwrite").code == 0
    assert holding("out", "secret", "email") == []
    assert archived("*").read_text().startswith("round,,player,arm,reward\n1,,ana,B,1\n")
    assert cli(*command).code == 0


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("plays.csv", "ana,B,1", "ana,A,1"),
        ("plays.csv", "ana,B,1", "ana,B,0"),
        ("edges.csv", "d,a", "d,b"),
        ("edges.csv", "secret,3", "secret,4"),
        ("nodes.csv", "y,4", "y,5"),
        ("rewards.csv", "0.25", "0.5"),
    ],
)
def test_a_study_is_another_if_a_used_cell_changes_and_only_then(tables, name, old, new):
    def identity():
        parts = {
            "network": WITH_NODES | {"weight": "weight"},
            "traits": {"age": {"attribute": "age"}},
        }
        parts["policy"] = {"kind": "replay", "path": "plays.csv"}
        scenario = study(parts, bandit={"kind": "resampled", "path": "rewards.csv"})
        return read_study(scenario).conditions[0].identity

    first, text = identity(), Path(name).read_text()
    write(name, text.replace("secret", "other"))
    assert identity() == first
    write(name, text.replace(old, new))
    assert identity() != first


MEASURES = """\
import networkx as nx
WANTED = ["club"]
def clustering(run):
    return nx.average_clustering(run.to_networkx())
def in_x(run):
    return sum(data.get(WANTED[0]) == "x" for _, data in run.to_networkx().nodes(data=True))
def widest(run):
    return max(len(str(x)) for _, data in run.to_networkx().nodes(data=True) for x in data.values())
def switches(run, age=0):
    return (run.actions[1:] != run.actions[:-1]).sum() + age
"""


@pytest.mark.parametrize(
    ("measure", "header"), [("clustering", ",id,,"), ("switches", ",id,,"), ("in_x", ",id,club,")]
)
def test_a_table_of_nodes_keeps_what_a_measure_can_use(
    tables, without_figures, monkeypatch, measure, header
):
    moving = {
        "network": WITH_NODES | {"weight": False},
        "rewiring": {"rule": "random", "every": 3, "one_way": True},
    }
    scenario = study(moving, measures=[f"{write('m.py', MEASURES)}:{measure}"])
    sb.run(scenario, "out")
    assert archived("nodes.csv").read_text().split()[0] == header
    assert len(contents("out/networks")) == 2
    assert holding("out", "secret", "email") == []
    check_is_the_same_study(monkeypatch, scenario)


def test_a_measure_may_not_rely_on_attributes_that_the_folder_would_lack(tables):
    network = {"network": WITH_NODES | {"weight": False}}
    scenario = study(network, measures=[f"{write('m.py', MEASURES)}:widest"])
    with pytest.raises(
        sb.InputError, match=r'"widest" uses the node attribute "\w+" without naming'
    ):
        sb.run(scenario, "out")


def test_nor_may_it_do_so_in_a_late_run_alone(tables, without_figures):
    def sometimes(run):
        data = run.to_networkx().nodes["a"]
        with suppress(Exception):
            return run.run == 3 and data.get("".join(["a", "ge"]), 0) > 0

    graph = sb.read_graph("edges.csv", nodes="nodes.csv")
    with pytest.raises(sb.InputError, match='uses the node attribute "age"'):
        sb.simulate(graph, TWO_ARMS, sb.UCB(), rounds=5, runs=4, measures=[sometimes])


def test_nor_may_it_call_a_method_of_one(tables):
    def shouting(run):
        return len(run.to_networkx().nodes["a"]["".join(["cl", "ub"])].upper())

    graph = sb.read_graph("edges.csv", nodes="nodes.csv")
    with pytest.raises(sb.InputError, match='uses the node attribute "club"'):
        sb.simulate(graph, TWO_ARMS, sb.UCB(), rounds=5, runs=2, measures=[shouting])


def test_a_measure_that_cannot_be_looked_into_keeps_no_attribute(tables, without_figures):
    lock = threading.Lock()

    def locked(run):
        with lock:
            return len(pd.DataFrame(dict(run.to_networkx().copy().nodes(data=True))))

    sb.run(study({"network": WITH_NODES | {"weight": False}}, measures=[locked]), "out")
    assert holding("out", "secret", "email") == []


def test_titles_and_comments_are_not_kept(here, without_figures):
    write("plays.csv", "Participant,secret\n\nt,arm\n" + "".join(f"{t},A\n" for t in range(30)))
    write("g.csv", "by secret\nsource,target\nada,bo\n# secret withdrew\nbo,cy\n")
    parts = {"kind": "replay", "path": "plays.csv"}, {"kind": "file", "path": "g.csv"}
    sb.run(study({"policy": parts[0], "network": parts[1]}), "out")
    assert holding("out", "secret") == []


def test_inputs_in_a_folder_that_held_no_results_are_the_users_own(tables, without_figures):
    sb.run(study({"policy": {"kind": "replay", "path": "plays.csv"}}), "one")
    shutil.copytree("one/inputs", "mine/inputs")
    sb.run(study({}), "mine", overwrite=True)
    assert contents("mine/inputs") == contents("one/inputs")


def test_a_graph_from_python_is_listed_with_only_the_attributes_that_are_used(
    tables, without_figures
):
    graph, traits = sb.read_graph("edges.csv", nodes="nodes.csv"), {"age": {"attribute": "age"}}
    sb.simulate(graph, TWO_ARMS, sb.TargetUCB(), rounds=5, runs=2, traits=traits).save("one")
    nx.set_node_attributes(other := nx.path_graph(3), "secret", "email")
    sb.run(study({"network": other}), "other")
    assert holding("one", "secret", "club") == holding("other", "secret") == []
    assert sb.load("one").history().traits["age"].tolist() == [1, 2, 3, 4]


def test_files_that_are_named_but_not_played_leak_nothing_either(tables, without_figures):
    replay = {"policy": {"kind": "replay", "path": "plays.csv"}}
    swept = {"network": {"kind": "file", "path": "edges.csv"}}
    swept["sweep"] = {"network.path": [write("other.csv", "source,target\na,b\n")]}
    sb.worlds(study(replay, swept), "out", starts=2, worlds=2)
    assert holding("out", "secret", "email") == []
    assert len(sb.run("out/scenario.toml").summary()) == 2


OWN_REPLAY = """\
import dataclasses, pathlib, socialbandits as sb
@dataclasses.dataclass(frozen=True)
class Plain(sb.Replay):
    def choose(self, t):
        return 1 - self.script[t - 1]
class Opening(sb.Replay):
    def validate(self):
        super().validate()
        assert "email" in pathlib.Path(self.path).read_text()
"""


@pytest.mark.parametrize(("name", "is_whole"), [("Plain", False), ("Opening", True)])
def test_a_users_subclass_keeps_the_file_whole_only_if_it_may_open_it(
    tables, without_figures, monkeypatch, name, is_whole
):
    kind = f"{write('mine.py', OWN_REPLAY)}:{name}"
    sb.run(scenario := study({"policy": {"kind": kind, "path": "plays.csv"}}), "out")
    assert ("secret" in archived("plays.csv").read_text()) == is_whole
    check_is_the_same_study(monkeypatch, scenario)


def test_a_copy_that_would_be_read_otherwise_is_never_stored(tables, monkeypatch):
    used = {"path": UsedColumns({"": frozenset({0, 2, 3})}, ",")}  # without the rewards
    monkeypatch.setattr(sb.Replay, "_used_parts", lambda _: used)
    with pytest.raises(sb.InputError, match=r"plays\.csv reads differently without"):
        sb.run(study({"policy": {"kind": "replay", "path": "plays.csv"}}), "out")
    assert not Path("out").exists()


def test_the_stored_notices_are_those_of_the_copy(tables, without_figures, monkeypatch):
    def quoting(replay):
        return [f"the header is {replay._input_files['path'].data.decode().split()[0]}"]

    monkeypatch.setattr(sb.Replay, "notices", quoting)
    assert "email" in sb.run(study({"policy": sb.Replay("plays.csv")}), "out").notices[0]
    assert sb.load("out").notices == ['condition "0": the header is round,,player,arm,reward']


def test_a_class_from_python_is_stored_without_the_folders_in_its_parameters(here, without_figures):
    @dataclass(frozen=True)
    class Mine(sb.UCB):
        log: str = str(here / "log.txt")

    sb.run(study({"policy": Mine()}), "out", engine="mesa")
    assert holding("out", here.name) == []
    assert in_words(Mine()) == "Mine (c = 2, log = log.txt)"


def on_graph(path):
    return study({"network": {"kind": "file", "path": path}})


def notices_of(*arguments, **options):
    with warnings.catch_warnings(record=True, action="always") as said:
        sb.run(*arguments, **options)
    return " ".join(str(each.message) for each in said)


def test_overwriting_removes_old_inputs_even_if_unlisted_but_not_edited_ones(here, without_figures):
    for name in ("unlisted", "edited"):
        sb.run(on_graph(write(f"{name}.csv", f"source,target\n{name},b\n")), name)
    shutil.copytree("unlisted/inputs", shutil.move("edited", "out") + "/inputs", dirs_exist_ok=True)
    write(archived("edited.csv"), "mine")
    said = notices_of(on_graph(write("new.csv", "1,2\n")), "out", overwrite=True)
    assert sorted(path.name for path in here.glob("out/inputs/*/*")) == ["edited.csv", "new.csv"]
    assert len(list(here.glob("out/inputs/*"))) == 2
    assert "edited.csv is from old results; it is kept, since it was edited" in said


def test_an_old_input_stays_without_leave_or_while_a_study_reads_it(cli, without_figures):
    sb.run(on_graph(write("g.csv", "1,2\n2,3\n")), "out")
    old = archived("g.csv")
    assert "add --overwrite" in notices_of(on_graph(write("same.csv", "1,2\n2,3\n")), "out")
    ran = cli("influence", old, "--runs", 2, "--rounds", 12, "--out", "out", "--overwrite")
    assert ran.code == 0
    assert archived("*") == old
    sb.run(write("study.toml", SMALL), "out", overwrite=True)
    assert not Path("out/inputs").exists()


def test_a_fit_removes_old_inputs_unless_it_reads_them(cli, tables, without_figures):
    sb.run(study({"policy": {"kind": "replay", "path": "plays.csv"}}), "out")
    for source, stays in ((archived("plays.csv"), True), ("plays.csv", False)):
        ran = cli("fit", source, "--policy", "q-learner", "--out", "out", "--overwrite")
        assert (ran.code, "since this work may read it" in ran.err) == (0, stays)
        assert Path("out/inputs").exists() == stays


OWN = """\
import dataclasses, socialbandits as sb
@dataclasses.dataclass(frozen=True)
class Mine(sb.Policy):
    path: str = ""
    def score(self, mean, plays):
        return float(f"{mean}") + 1 / plays  # it cannot be compiled
class Soft(sb.QLearner):
    pass
"""
SWEPT = """\
rounds = 12
runs = 2
bandit = {{ means = [0.6, 0.4] }}
[[condition]]
name = "a"
policy = {{ kind = "{0}/mine.py:Mine", path = "{0}/absent" }}
network = {{ kind = "file", path = "{0}/edges.csv", weight = false }}
sweep = {{ "network.nodes" = ["{0}/nodes.csv"], "network.path" = ["{0}/edges.csv"] }}
"""


@pytest.mark.parametrize(
    "command",
    [
        "run @/s.toml",
        "worlds @/s.toml --starts 2 --worlds 2",
        "influence @/s.toml --runs 2",
        "replay @/plays.csv --means 0.6 0.4 --runs 2",
        "fit @/plays.csv --means 0.6 0.4 --graph @/pair.csv --policy @/mine.py:Soft",
        "ties @/plays.csv --graph @/pair.csv",
    ],
)
def test_no_folder_says_where_the_users_files_are(cli, here, tables, monkeypatch, command):
    monkeypatch.setattr("socialbandits.results.report.page.Image.embedded", lambda _: "")
    home = here / "Ana Smith"
    write(home / "mine.py", OWN), write(home / "s.toml", SWEPT.format(home.as_posix()))
    write(home / "pair.csv", "source,target\nana,ben\nana,ana\n")
    for path in here.glob("*.csv"):
        path.rename(home / path.name)
    ran = cli(*(word.replace("@", str(home)) for word in command.split()), "--out", home / "out")
    assert ran.code == 0, ran.err
    assert holding(home / "out", "Smith", here.name, str(ROOT), "secret") == []


@pytest.mark.parametrize("is_listed", [False, True])
def test_swept_files_of_one_name_are_told_apart_without_their_folders(
    tables, without_figures, monkeypatch, is_listed
):
    paths = [write(f"{n}/nodes.csv", f"id,age\na,{n}\nb,1\nc,1\nd,1\n") for n in (1, 2)]
    sweep = [{"network.nodes": x} for x in paths] if is_listed else {"network.nodes": paths}
    parts = {"network": WITH_NODES | {"weight": False}, "traits": {"age": {"attribute": "age"}}}
    result = sb.run(scenario := study(parts, sweep=sweep), "out")
    assert result.summary()["network.nodes"].tolist() == ["nodes.csv", "nodes.csv (2)"]
    check_is_the_same_study(monkeypatch, scenario)


def test_a_path_loses_its_folders_and_other_text_stays(here):
    (home := here / "Ana Smith").mkdir()
    text = f'{home}/g.csv: 1/2 and/or a / b, as in "{home}/mine.py", at https://x.org/usr/a'
    assert without_folders(text) == text.replace(f"{home}/", "")
    assert without_folders(f"../{here.name}/Ana Smith/g.csv: said") == "g.csv: said"
