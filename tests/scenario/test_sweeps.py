"""A swept point is the condition written out by hand."""

from itertools import product

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import socialbandits as sb
from socialbandits.core.folder_paths import SCENARIO
from socialbandits.results.saved_scenario import work_with_scenario
from socialbandits.scenario.parse import parse_toml, read_study
from socialbandits.study.agents_file import write_agents
from socialbandits.study.figures.sweep import heat_map_figure, line_figure
from socialbandits.study.records import Records
from tests.helpers import net, write

# For each part: its kinds with the optional keys that they take, and some values for each key.
KINDS = {
    "network": {
        "watts-strogatz": ["p", "k"],
        "erdos-renyi": ["p"],
        "barabasi-albert": ["m"],
        "loop": [],
    },
    "policy": {
        "ucb": ["c"],
        "target-ucb": ["c"],
        "thompson": ["prior"],
        "conformist": ["alpha"],
    },
    "bandit": {"bernoulli": [], "beta": ["concentration"]},
}
KINDS["group.some.policy"] = KINDS["policy"]
NEEDED = {"network": {"agents": 8}, "bandit": {"arms": 3}}
VALUES = {"p": [0.2, 0.7], "k": [2, 6], "m": [1, 2], "c": [1.6, 3.0], "alpha": [0.1, 0.9]}
VALUES |= {"prior": [0.5, 2.0], "concentration": [1.0, 9.0]}


def some_of(values, least=0, most=2):
    return st.lists(st.sampled_from(list(values)), min_size=least, max_size=most, unique=True)


@st.composite
def flat_conditions(draw):
    """Each value under its dotted key."""
    flat = {}
    for part, kinds in KINDS.items():
        flat[f"{part}.kind"] = kind = draw(st.sampled_from(list(kinds)))
        for name in kinds[kind]:
            if draw(st.booleans()):
                flat[f"{part}.{name}"] = draw(st.sampled_from(VALUES[name]))
    return flat


@st.composite
def sweeps(draw):
    sweep = {}
    for part in draw(some_of(KINDS, 1)):
        if draw(st.booleans()):
            sweep[f"{part}.kind"] = draw(some_of(KINDS[part], 1, 3))
        for name in draw(some_of(sorted({n for names in KINDS[part].values() for n in names}))):
            sweep[f"{part}.{name}"] = VALUES[name]
    return dict(draw(st.permutations(list(sweep.items()))))


def applies(key, flat):
    part, _, name = key.rpartition(".")
    return name == "kind" or name in KINDS[part][flat[f"{part}.kind"]]


def written_out(name, flat):
    parts = {part: dict(NEEDED.get(part, {})) for part in KINDS}
    for key in (key for key in flat if applies(key, flat)):
        part, _, field = key.rpartition(".")
        parts[part][field] = flat[key]
    group = {"name": "some", "count": 2, "policy": parts.pop("group.some.policy")}
    return {"name": name, **parts, "group": [group]}


def by_hand(flats, sweep):
    """Each point's name and swept values, with its identity."""
    points = {}
    for (name, flat), values in product(flats.items(), product(*sweep.values())):
        chosen = dict(zip(sweep, values, strict=True))
        swept = tuple((key, value) for key, value in chosen.items() if applies(key, flat | chosen))
        (condition,) = read_study({"condition": [written_out(name, flat | chosen)]}).conditions
        points[name, swept] = condition.identity
    return points


def points_of(study):
    return [((each.name, tuple(each.swept.items())), each.identity) for each in study.conditions]


@settings(max_examples=60)
@given(flat_conditions(), flat_conditions(), sweeps())
def test_swept_points_are_the_conditions_written_out(first, second, sweep):
    flats = {"first": first, "second": second}
    scenario = {"condition": [written_out(*each) for each in flats.items()], "sweep": sweep}
    expected = by_hand(flats, sweep)
    if sweep.keys() - {key for _, swept in expected for key, _ in swept}:
        with pytest.raises(sb.InputError, match="unknown sweep key"):
            read_study(scenario)
        return
    study = read_study(scenario)
    assert dict(points_of(study)) == expected
    assert len(study.conditions) == len(expected)
    saved = parse_toml(work_with_scenario(study, {}, ()).contents[SCENARIO])
    assert points_of(read_study(saved)) == points_of(study)
    if sweep:
        check_figures(study)


def check_figures(study):
    """With each point's number for its regret, so that nothing needs playing."""
    points = range(len(study.conditions))
    columns = ["point", "compared_regret", "compared_regret_low", "compared_regret_high"]
    summary = pd.DataFrame(dict.fromkeys(columns, points)).assign(group="all")
    conditions = [{"name": x.name, "swept": x.swept, "listed": False} for x in study.conditions]
    records = Records("", [], {"summary": summary}, conditions)
    assert line_figure(records).axes
    keys = {each.name: set() for each in study.conditions}
    for each in study.conditions:
        keys[each.name] |= each.swept.keys()
    mapped = [
        n for n, each in enumerate(study.conditions) if len(each.swept) == len(keys[each.name]) == 2
    ]
    axes = getattr(heat_map_figure(records), "axes", [])
    cells = [cell for ax in axes for image in ax.images for cell in image.get_array().compressed()]
    assert sorted(cells) == mapped


def scenario(sweep, *networks, **parts):
    conditions = [
        {"name": str(number), "policy": "target-ucb", "network": network, **parts}
        for number, network in enumerate(networks)
    ]
    return {"rounds": 20, "runs": 2, "bandit": {"arms": 2}, "condition": conditions, "sweep": sweep}


def test_each_swept_kind_has_its_own_default():
    kinds = {"network.kind": ["watts-strogatz", "erdos-renyi"]}
    ring, dense = read_study(scenario(kinds, net("watts-strogatz", 8))).conditions
    assert (ring.setting.network.p, dense.setting.network.chance) == (0.1, 0.5)


def test_a_key_reaches_every_kind_that_has_a_default_for_it():
    by_degree = net("erdos-renyi", 8, mean_degree=2)
    study = scenario(
        {"network.p": [0, 1]}, net("watts-strogatz", 8), net("erdos-renyi", 8), by_degree
    )
    with pytest.warns(sb.Notice, match='condition "2" is not swept over "network.p"'):
        agents = sb.run(study).agents()
    assert agents.groupby("point")["degree"].mean().tolist()[:4] == [4, 4, 0, 7]
    assert agents["point"].max() == 4


def test_a_mean_degree_is_swept_in_place_of_p():
    sweep = {"network.p": [0.1], "network.mean_degree": [2]}
    study = read_study(scenario(sweep, net("watts-strogatz", 8), net("erdos-renyi", 8)))
    assert [list(each.swept) for each in study.conditions] == [[key] for key in sweep]


def test_a_key_that_no_swept_kind_takes_is_not_dropped_in_silence():
    with pytest.warns(sb.Notice, match='"network.pp" is ignored'):
        sb.run(scenario({"network.kind": ["erdos-renyi"]}, net("erdos-renyi", 8, pp=0.2)))


def test_each_number_of_runs_has_its_own_null_model():
    def versus_null(sweep, runs):
        study = scenario(sweep, net("random-out", 6), rewiring="agreement") | {"runs": runs}
        table = sb.run(study).table("versus_null")
        return table[table["point"] == table["point"].max()].filter(regex="null$|difference")

    assert versus_null({"runs": [2, 5]}, 2).reset_index(drop=True).equals(versus_null({}, 5))


def test_a_column_name_stays_with_the_file_that_it_was_given_for(here):
    named = {"kind": "file", "path": write("x.csv", "u,v,t\na,b,c\n"), "source": "u", "target": "v"}
    networks = named | {"directed": True}, {"kind": "file", "path": write("g.csv", "1,2\n")}
    sweep = {"network.target": ["v", "t"], "network.directed": [True]}
    swept = [list(each.swept) for each in read_study(scenario(sweep, *networks)).conditions]
    assert swept == [list(sweep), list(sweep), ["network.directed"]]


def test_a_baseline_at_the_same_value_is_preferred_to_one_that_lacks_the_key():
    table = scenario({"network.p": [0.2, 0.5]}, net("loop", 6), net("erdos-renyi", 8))
    table["condition"][0]["sweep"] = {"network.kind": ["loop", "erdos-renyi"]}
    assert [read_study(table).baseline_of(point) for point in range(5)] == [None, 0, 0, 1, 2]


def test_swept_text_that_the_first_condition_lacks_is_saved(here):
    pieces = [pd.DataFrame({"kind": [text]}, dtype=object) for text in (None, "star")]  # pandas 2
    write_agents(here / "agents.parquet", iter(pieces))
    assert pd.read_parquet("agents.parquet")["kind"].fillna("").tolist() == ["", "star"]


def test_a_third_key_beside_one_that_a_kind_lacks_is_reported():
    sweep = {"network.kind": ["loop", "erdos-renyi"], "network.p": [0.2, 0.5], "policy.c": [2, 3]}
    result = sb.run(scenario(sweep, net("loop", 6)))
    assert len(result.summary()) == 6
    assert list(result.figures())[:3] == ["regret", "sweep", "networks"]


def test_a_kind_without_the_other_key_is_drawn_with_the_rest():
    sweep = {"network.kind": ["loop", "erdos-renyi"], "network.p": [0.2, 0.5, 0.9]}
    result = sb.run(scenario(sweep, net("loop", 6)))
    assert result.summary()["network.p"].fillna(0).tolist() == [0, 0.2, 0.5, 0.9]
    assert len(result.figures()["sweep"].axes[0].get_legend_handles_labels()[1]) == 2
