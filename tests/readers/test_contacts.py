"""Lists of contacts, in the forms in which people have them."""

import json
from datetime import timedelta

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialbandits as sb
from tests.helpers import net, played, workbook, write

# Minutes from the start, and who meet. Windows of ten minutes hold WINDOWS.
MET = [(0, "a", "b"), (9, "b", "a"), (9, "b", "c"), (10, "c", "d"), (30, "a", "d"), (39, "a", "b")]
WINDOWS = [["ab", "bc"], ["cd"], [], ["ab", "ad"]]
AT_TS = nx.MultiDiGraph([(*sorted((a, b)), {"ts": t}) for t, a, b in MET])
START = pd.Timestamp("2024-03-25 23:45")


def windows_of(network):
    timeline, labels = network.schedule.timeline, network.sample.labels
    pairs = [
        f"{labels[u]}{labels[v]}" for u, v in zip(timeline.source, timeline.target, strict=True)
    ]
    return [list(each) for each in np.split(pairs, timeline.start[1:-1])]


def read(content, **options):
    return windows_of(sb.Contacts(write("met.txt", content), **options))


def table(time=str, row="{},{},{}", header="time,source,target", rows=MET):
    lines = [header, *(row.format(time(t), a, b) for t, a, b in rows)]
    return "\n".join(filter(None, lines)) + "\n"


def dated(form):
    return lambda minutes: (START + timedelta(minutes=minutes)).strftime(form)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (table(), {"step": 10}),
        (table(rows=MET[::-1]), {"step": "10"}),
        (table(lambda t: t - 20), {"step": 10}),
        (table(lambda t: t / 100 + 0.2), {"step": 0.1}),
        (table(lambda t: 1.7e9 + t / 100), {"step": 0.1}),
        (table(lambda t: 17 * 10**17 + 1 + t), {"step": 10}),
        (table(lambda t: f"{t / 10}".replace(".", ","), "{};{};{}", "t;i;j"), {"step": 1}),
        (table(row="{1},{2},{0}", header="Person A,Person B,Timestamp"), {"step": 10}),
        (table(row="{1}\t{2}\t{0}", header="u\tv\tslot"), {"step": 10, "time": "slot"}),
        (table(header="Badges, first ward\n\n# exported\ntime,a,b"), {"step": 10}),
        (table(lambda t: 20 * t, "{} {} {} X Y", ""), {"step": 200}),
        (table(lambda t: 20 * t, "{1} {2} {0}", "", MET[::-1]), {"step": 200}),
        (table(header=""), {"step": 10, "time": 1}),
        (table(row="{},{},{},X,Y", header="t,i,j,Ci,Cj"), {"step": 10}),
        (table(dated("%Y-%m-%d %H:%M")), {"step": "10min"}),
        (table(dated("%Y-%m-%d %H:%M"), header=""), {"step": 600}),
        (table(dated("%Y-%m-%dT%H:%M:%S+02:00"), header="when,x,y"), {"step": "10 minutes"}),
        (table(dated("%Y/%m/%d %H:%M:%S.%f")), {"step": timedelta(minutes=10)}),
        (table(dated("%d.%m.%Y %H:%M")), {"step": "600s"}),
        (table(dated("%m/%d/%Y %I:%M %p")), {"step": "10min"}),
        (table(dated("%d/%m/%y %H:%M")), {"step": "10min", "day_first": True}),
        (table(dated('"%a, %d %b %Y %H:%M:%S GMT"')), {"step": "10min"}),
        (table(dated("%Y%m%d%H%M")), {"step": "10min"}),
        (table(lambda t: f"9:{t:02}"), {"step": "10min"}),
        (
            table(dated("%Y-%m-%d,%H:%M"), header="date,time,a,b"),
            {"step": "10min", "time": "date+time"},
        ),
        (
            workbook(
                s=[["time", "a", "b"], *([START + timedelta(minutes=t), *x] for t, *x in MET)]
            ),
            {"step": "10min"},
        ),
    ],
    ids=lambda _: "",
)
def test_every_form_gives_the_same_windows(here, text, options):
    assert read(text, **options) == WINDOWS


def test_time_zones_are_heeded(here):
    text = "time,a,b\n2024-03-31T01:30+01:00,a,b\n2024-03-31T03:30+02:00,b,c\n"
    assert read(text, step="1h") == [["ab"], ["bc"]]


@pytest.mark.parametrize(
    "times",
    [
        ["2024-03-25 09:00 UTC+01:00", "2024-03-25 03:00 UTC-5", "2024-03-25 14:30 GMT+5:30"],
        [f"Sun Mar 31 2024 {x}" for x in ("01:00 GMT+0100", "00:30:00 GMT", "03:00:00 GMT+0200")],
        ["Sun, 31 Mar 2024 01:00 +0100", "31-Mar-24 00:30 UTC", "Sun Mar 31 03:00:00 +0200 2024"],
    ],
)
def test_a_zone_after_utc_or_gmt_lies_east_if_it_is_above_0(here, times):
    rows = "".join(f'"{time}",x,{other}\n' for time, other in zip(times, "abc", strict=True))
    assert read("time,source,target\n" + rows, step="1h") == [["ax", "bx"], ["cx"]]


def test_a_date_that_stands_apart_is_joined_to_both_times(here):
    text = "date,from,until,a,b\n2024-01-01,22:00,23:30,x,y\n2024-01-02,00:00,01:00,y,z\n"
    options = {"time": "date+from", "end": "date+until", "step": "1h"}
    assert read(text, **options) == [["xy"], ["xy"], ["yz"]]
    text = "time a b\n2024-01-01 23:00 x y\n2024-01-02 00:00 y z\n"
    assert read(text, time="1+time", step="1h") == [["xy"], ["yz"]]
    with pytest.raises(sb.InputError, match="column 1 has"):
        read(text, time="time", step="1h")


def test_a_spreadsheets_hours_fall_one_in_each_window(here):
    rows = "".join(f"{45376 + hour / 24:.15g},x,y\n" for hour in range(1, 49))
    assert read("time,source,target\n" + rows, step=1 / 24) == [["xy"]] * 48


def test_a_dataframes_index_moves_no_column():
    frame = pd.DataFrame(MET, columns=["x", "y", "z"]).set_axis(list("uvwxyz")).rename_axis("row")
    frame["x"] = frame["x"].astype(pd.SparseDtype(int, 0))
    assert windows_of(sb.Contacts(frame, time=1, source=2, target=3, step=10)) == WINDOWS


def test_a_row_may_name_an_agent_who_meets_nobody(here):
    with pytest.raises(sb.InputError, match=r'(?s)layout = "edges"(?!.*lists)'):
        read(table() + "20,e,\n", step=10)
    assert read(table() + "20,e,\n", step=10, layout="edges") == WINDOWS


def test_days_are_counted_across_a_month_however_they_are_written(here):
    for first, last in (
        ("20240228", "20240301"),
        ("Feb 28 2024", "1 March 2024"),
        ("28-Feb-24", "01-Mar-24"),
    ):
        assert read(f"day,a,b\n{first},a,b\n{last},b,c\n", step="1 day") == [["ab"], [], ["bc"]]


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame,
        lambda frame: frame.set_index("time"),
        lambda frame: frame.set_index("time").rename_axis(None),
        lambda frame: frame.assign(time=frame["time"].dt.tz_localize("Asia/Kolkata")),
        lambda frame: frame.astype({"a": "category", "time": str})[::-1],
    ],
)
def test_a_dataframe_reads_as_its_file(change):
    frame = pd.DataFrame(
        [(START + timedelta(minutes=t), *x) for t, *x in MET], columns=["time", "a", "b"]
    )
    assert windows_of(sb.Contacts(change(frame), step=pd.Timedelta("10min"))) == WINDOWS


def test_a_dataframes_numbered_columns_are_not_taken_for_positions():
    assert (
        windows_of(sb.Contacts(pd.DataFrame(MET), time=0, source=1, target=2, step=10)) == WINDOWS
    )
    with pytest.raises(sb.InputError, match="name the columns"):
        sb.Contacts(pd.DataFrame(MET), time=1, step=10)


def test_a_contact_with_an_end_counts_in_every_window_before_that(here):
    text = "start,end,a,b\n0,20,a,b\n15,21,b,c\n30,30,c,d\n"
    assert read(text, time="start", end="end", step=10) == [["ab"], ["ab", "bc"], ["bc"], ["cd"]]
    assert read(text, time="start", step=10) == [["ab"], ["bc"], [], ["cd"]]


def test_direction_nodes_and_ties_are_as_for_a_graph(here):
    write("people.csv", "id,role\na,x\nb,x\nc,y\nz,y\n")
    text = "time,follower,followed,ok\n0,b,a,1\n0,a,c,0\n1,a,b,1\n1,c,c,1\n"
    network = sb.Contacts(write("met.csv", text), tie="ok", nodes="people.csv")
    assert windows_of(network) == [["ba"], ["ab"]]
    assert network.sample.attributes["role"].tolist() == ["x", "x", "y", "y"]
    assert read(text, tie="ok", reverse=True) == [["ab"], ["ba"]]
    assert read(text, all_ties=True, directed=False) == [["ab", "ac"], ["ab"]]


def gexf(edges, nodes='<node id="a"/><node id="b"/><node id="c"/>'):
    return (
        f'<gexf><graph mode="dynamic"><nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>'
    )


@pytest.mark.parametrize(
    ("ab", "held"),
    [
        ('start="2" end="3">', [2, 3]),
        ('start="2" endopen="4">', [2, 3]),
        ('end="2">', [1, 2]),
        ('start="4">', [4, 5]),
        (">", [1, 2, 3, 4, 5]),
        ('><spells><spell start="1" end="1"/><spell timestamp="4"/></spells>', [1, 4]),
        ('timestamps="&lt;[2.0, 5.0]&gt;">', [2, 5]),
        ('intervals="&lt;[1, 2]; [4, Infinity]&gt;">', [1, 2, 4, 5]),
    ],
)
def test_a_gexf_edge_holds_in_its_spells(here, ab, held):
    text = gexf(
        f'<edge source="a" target="b" {ab}</edge><edge source="b" target="c" start="1" end="5"/>'
    )
    assert read(text, step=1) == [["ab"] * (t in held) + ["bc"] for t in range(1, 6)]


def test_a_gexf_edge_needs_both_its_nodes(here):
    nodes = '<node id="a" start="2024-01-02"/><node id="b" start="2024-01-01"/>'
    nodes += '<node id="c" end="2024-01-02"/>'
    text = gexf(
        '<edge source="a" target="b" end="2024-01-03"/><edge source="b" target="c"/>', nodes
    )
    assert read(text, step="1d") == [["bc"], ["ab", "bc"], ["ab"]]


@pytest.mark.parametrize("seed", range(20))
def test_a_gexf_edge_counts_only_if_it_and_its_nodes_hold_at_one_moment(here, seed):
    rng = np.random.default_rng(seed)
    spells = {
        name: [(*sorted(rng.choice(30, 2, False)), rng.choice(["end", "endopen"])) for _ in "123"]
        for name in ("a", "b", "ab")
    }
    text = {
        name: "<spells>" + "".join(f'<spell start="{a}" {key}="{b}"/>' for a, b, key in each)
        for name, each in spells.items()
    }
    nodes = "".join(f'<node id="{name}">{text[name]}</spells></node>' for name in "ab")
    edges = f'<edge source="a" target="b">{text["ab"]}</spells></edge>'
    edges += '<edge source="c" target="d" start="0" end="29"/>'

    def holds(name, t):
        return any(a <= t < b + (key == "end") for a, b, key in spells[name])

    held = {t // 4 for t in range(30) if all(holds(name, t) for name in spells)}
    assert read(gexf(edges, nodes), step=4) == [["ab"] * (w in held) + ["cd"] for w in range(8)]


def test_an_exported_run_reads_back_round_by_round(here):
    parts = net("random-out", 6, watch=2), sb.Bernoulli(arms=2), sb.TargetUCB()
    history = played(*parts, rounds=20, rewiring=sb.Rewiring("random", every=3))
    history.export("run.gexf", dynamic=True)
    expected = [sorted(f"{u}{v}" for u, v in each.edges) for each in history.networks().values()]
    assert windows_of(sb.Contacts("run.gexf", step=1)) == expected


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        (["0", "soon", "20"], {}, 'row 3, column 1: the time is "soon"'),
        (["0", "", "20"], {}, 'row 3, column 1: the time is ""'),
        (["0", "inf", "20"], {}, 'row 3, column 1: the time is "inf"'),
        (["980", "1.000", "1.020"], {}, 'row 3, column 1: the time is "1.000"; .*thousands'),
        (["980", '"1,000"'], {}, "row 3, column 1.*thousands"),
        (["2024-01-01", "2024-02-30"], {}, 'row 3, column 1: the time is "2024-02-30"'),
        (["2024-01-01", "1500", "2024-01-03"], {}, 'row 3, column 1: the time is "1500"'),
        (["2024-01-01 09:00", "10:00"], {}, 'row 3, column 1: the time is "10:00"'),
        (["2024-01-01", "March"], {}, 'row 3, column 1: the time is "March"'),
        (["2024-01-01", "2024-13-02 1:00 PM"], {}, "row 3, column 1"),
        (["1 Jan 2024 9:00 EST", "2 Jan 2024 9:00 EST"], {}, "row 2, column 1"),
        (["2024-01-01 09:00Z", "2024-01-01 10:00"], {}, "row 3, column 1.*time zone"),
        (
            ["01/01/2024", "02/01/2024"],
            {},
            '(?s)row 3, column 1: the time is "02/01/2024".*day_first = true',
        ),
        (["13/01/24", "14/01/24"], {}, "row 2, column 1.*which number is the day"),
        (["13/01/2024", "01/14/2024"], {}, "row 3, column 1"),
        (["01/02/2024", "13/02/2024"], {"day_first": False}, "row 3, column 1"),
        (["0", "9"], {"step": 10}, "network.step is 10, .*from 0 to 9, which leaves one window"),
        (["5", "5"], {}, "every contact is at the time 5, so no network.step"),
        (["0", "1e9"], {"step": 0.001}, "network.step.*past the limit of 10,000,000 windows"),
        (["0", "1", "500"], {"step": None}, "network.step .* is missing"),
        (["0", "20"], {"step": 0}, "network.step is 0"),
        (["0", "900"], {"step": "5min"}, "network.step.*plain numbers.*300"),
        (["2024-01-01", "2024-03-01"], {"step": "1M"}, 'network.step is "1M"'),
        (["2024-01-01", "2024-01-09"], {"step": 1}, "the times are days"),
        (["2024-01-01", "2024-01-09"], {"step": "1h"}, "the times are days.*date\\+clock"),
        (["25 Mar 10.30", "25 Mar 11.30"], {}, "row 2, column 1"),
        (["2024/03/25 10.30", "2024/03/25 11.30"], {}, "row 2, column 1"),
        (["Dec 31 23:00:00.5", "Jan 1 00:00:00.5"], {}, "row 2, column 1"),
        (["2024-03-25 09:00-10:00", "2024-03-25 10:00-11:00"], {}, "row 2.*the start alone"),
        (["20240228", "20240230", "20240301"], {}, 'row 3, column 1: the time is "20240230"'),
        (["20240228", "2024031", "20240301"], {}, 'row 3, column 1: the time is "2024031"'),
        (["500", '"1,000"', '"2,000"', '"3,000"'], {}, "row 3, column 1.*thousands"),
        (["0", "20"], {"time": "when"}, 'unknown column "when"'),
        (["0", "20"], {"time": 1, "source": 1, "target": 2}, "different columns"),
    ],
)
def test_a_time_or_a_step_in_doubt_is_named(here, times, options, message):
    with pytest.raises(sb.InputError, match=message):
        read("time,a,b\n" + "".join(f"{each},x,y\n" for each in times), **{"step": 10} | options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 3\n2 3 1\n3 1 2\n", "which column is the time"),
        ("date,time,a,b\n2024-01-01,09:00,x,y\n2024-01-02,08:00,x,y\n", 'time = "date\\+time"'),
        ("when,time,a,b\n2024-01-01,09:00,x,y\n2024-01-02,08:00,x,y\n", 'time = "when\\+time"'),
        ("time a b\n2024-01-01 09:00 x y\n2024-01-02 08:00 x y\n", 'time = "1\\+time"'),
        ("# time a b\n2024-01-01 09:00 x y\n2024-01-02 08:00 x y\n", 'time = "1\\+2"'),
        ("ts,a,b,joined\n1,x,y,2020-01-01\n2,y,z,2021-01-01\n", 'time = "ts"'),
        ("time,end,a,b\n0,20,x,y\n5,9,y,z\n", 'time = "time" and end = "end"'),
        ("x y {'time': 1}\ny z {'time': 2}\n", "to_pandas_edgelist"),
        (gexf('<edge source="a" target="b" start="-Infinity" end="Infinity"/>'), "time"),
        ("start,end,a,b\n0,20,x,y\n5,9,y,z\n", 'time = "start" and end = "end"'),
        ("100 A B 1 2\n120 A A 2 3\n140 B B 1 3\n", "which columns are the two who meet"),
        ("time,sender,receiver\n0,x,y\n20,y,z\n", "are the contacts directed"),
        (gexf('<edge source="a" target="b"/>'), "set time"),
    ],
)
def test_columns_in_doubt_are_asked_about(here, text, message):
    with pytest.raises(sb.InputError, match=message):
        read(text, step=1)


@pytest.mark.parametrize("time", ["", "#DIV/0!", "#N/A", "soon"])
@pytest.mark.parametrize("row", ["{},{},{}", "{},7{},7{}"])
@pytest.mark.parametrize("form", [lambda t: 20 * t, dated("%Y-%m-%d %H:%M")])
def test_a_first_row_with_no_time_is_neither_a_title_nor_a_header(here, time, row, form):
    lines = table(form, row, header="").splitlines()
    with pytest.raises(sb.InputError, match="row 1"):
        read("\n".join([row.format(time, "a", "b"), *lines, ""]), step=200)


def test_a_bad_time_far_down_a_long_file_is_named_by_its_row(here):
    rows = [f"{t},{t % 7},{7 + t % 5}\n" for t in range(20_000)]
    rows[15_000:15_002] = "\n", "later,1,2\n"
    with pytest.raises(sb.InputError, match='row 15003, column 1: the time is "later"'):
        read("time,a,b\n" + "".join(rows), step=10)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (table(), {}),
        (table(row="{1} {2} {{'time': {0}}}", header="", rows=[*MET, (50, "a", "b")]), {}),
        (json.dumps(nx.node_link_data(AT_TS, edges="links")), {}),
        (table(row="{1} {2} {0}", header=""), {}),
        (table(row="{1},{2},{0}", header="source,target,slot"), {}),
        (table(header=""), {"source": 2, "target": 3}),
        (table(dated("%d.%m.%Y %H:%M"), header="seen at,source,target"), {}),
    ],
)
def test_a_file_with_times_is_never_flattened_unasked(here, text, options):
    with pytest.raises(sb.InputError, match=r'(?s)kind = "contacts".*merge_times = true'):
        sb.read_graph(write("met.txt", text), **options)
    assert sb.read_graph("met.txt", merge_times=True, all_ties=True, **options).edges == 4


def test_the_command_line_shows_and_plays_contacts(cli, without_figures):
    write("met.csv", table(dated("%Y-%m-%d %H:%M")))
    facts = json.loads(cli("graph", "met.csv", "--step", "10min", "--json").out)
    assert facts["span"] == "from 2024-03-25 23:45:00 to 2024-03-26 00:24:00"
    assert (facts["step"], facts["windows"], facts["contacts_by_window"]) == (
        "10 minutes",
        4,
        [2, 1, 0, 2],
    )
    assert "2 1 0 2 (from 0 to 2, mean 1.25; 1 empty)" in cli("graph", "met.csv", "--step", 600).out
    assert "--contacts" in cli("graph", "met.csv").err
    how = "--step", "10min", "--repeat", "--rounds", 12, "--runs", 2
    assert cli("influence", "met.csv", *how).code == 0
    assert cli("new", "mine/s.toml", "--like", "office").code == 0
    assert "contacts, null model" in cli("run", "mine/s.toml", *how[3:]).out
    assert "lone UCB, null model" in cli("run", "office", "--graph", "met.csv", *how).out
