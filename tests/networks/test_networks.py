import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import socialbandits as sb
from socialbandits.core.randomness import fold
from socialbandits.networks import as_network
from tests.helpers import TWO_ARMS, net, played

BLOCKS = [[0.6, 0.1], [0.1, 0.3]]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("loop", nx.cycle_graph(6)),
        ("chain", nx.path_graph(6)),
        ("clique", nx.complete_graph(6)),
        ("star", nx.star_graph(5)),
    ],
)
def test_regular_networks_are_networkxs(kind, expected):
    assert nx.utils.graphs_equal(as_network(net(kind, 6)).sample.to_networkx(), expected)


def features(graph):
    degrees = [degree for _, degree in sorted(graph.degree)]
    return [graph.size(), degrees[0], degrees[-1], max(degrees), nx.transitivity(graph)]


@pytest.mark.parametrize(
    ("table", "theirs"),
    [
        (net("barabasi-albert", 16, m=2), lambda s: nx.barabasi_albert_graph(16, 2, s)),
        (net("erdos-renyi", 16, p=0.3), lambda s: nx.gnp_random_graph(16, 0.3, s)),
        (net("erdos-renyi", 16, mean_degree=3), lambda s: nx.gnp_random_graph(16, 0.2, s)),
        (net("watts-strogatz", 16, k=4, p=0.4), lambda s: nx.watts_strogatz_graph(16, 4, 0.4, s)),
        (
            {"kind": "stochastic-block", "sizes": [6, 10], "p": BLOCKS},
            lambda s: nx.stochastic_block_model([6, 10], BLOCKS, seed=s),
        ),
    ],
)
def test_random_networks_match_networkxs_in_distribution(table, theirs):
    network, draws = as_network(table), 500
    graphs = [network.graph(fold(1, draw)) for draw in range(draws)]
    assert all(g.edges == g.to_networkx().size() and (g.source != g.target).all() for g in graphs)
    ours = np.array([features(graph.to_networkx()) for graph in graphs])
    expected = np.array([features(theirs(seed)) for seed in range(draws)])
    error = np.sqrt((ours.var(axis=0) + expected.var(axis=0)) / draws)
    assert (abs(ours.mean(axis=0) - expected.mean(axis=0)) <= 4 * error).all()


@pytest.mark.parametrize(("p", "edges"), [(0, 0), (1, 45), (1e-300, 0)])
def test_erdos_renyi_at_its_extremes(p, edges):
    assert as_network(net("erdos-renyi", 10, p=p)).sample.edges == edges


def test_random_out_watches_distinct_others():
    graph = as_network(net("random-out", 5, watch=4)).sample.to_networkx()
    assert nx.utils.graphs_equal(graph, nx.complete_graph(5, nx.DiGraph))


@pytest.mark.parametrize(
    "network", [net("erdos-renyi", 12), lambda seed: nx.gnp_random_graph(12, 0.5, seed=seed)]
)
def test_the_seed_and_the_run_reach_the_graph(network):
    def edges(seed, run):
        return frozenset(
            played(network, TWO_ARMS, sb.UCB(), seed=seed, run=run).to_networkx().edges
        )

    assert edges(0, 0) == edges(0, 0)
    assert len({edges(0, 0), edges(0, 1), edges(1, 0)}) == 3


def test_a_function_must_keep_its_nodes():
    with pytest.raises(sb.InputError, match="only the edges may differ"):
        sb.simulate(lambda seed: nx.path_graph(3 + seed % 5), TWO_ARMS, sb.UCB())


def test_labels_are_in_natural_order_and_loops_and_repeats_are_noted():
    graph = nx.MultiGraph([("n10", "n2"), ("n2", "n10"), ("n2", "n2"), ((0, 1), "n2")])
    clean = as_network(graph).sample
    assert clean.labels.tolist() == [(0, 1), "n2", "n10"]
    assert clean.notices == ("dropped 1 self-loop", "counted 1 repeated edge once")


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.gn_graph(12, seed=1)])
def test_a_sparse_matrix_plays_as_its_graph_does(graph):
    matrix = sparse.coo_matrix(nx.to_scipy_sparse_array(graph, range(len(graph))))
    first, second = (played(form, TWO_ARMS, sb.TargetUCB()) for form in (graph, matrix))
    assert np.array_equal(first.actions, second.actions)


def test_groups_are_picked_by_attribute_followers_and_share():
    groups = [
        sb.Group("random", share=0.1),
        sb.Group("hubs", top=2),
        sb.Group("officers", where={"club": "Officer"}),
    ]
    agents = sb.simulate(
        nx.karate_club_graph(), TWO_ARMS, sb.UCB(), rounds=2, runs=9, groups=groups
    ).agents()
    sizes = agents.groupby("group").size() / 9
    assert sizes.to_dict() == {"hubs": 2, "officers": 17, "random": 3, "rest": 12}
    assert set(agents.query("group == 'hubs'")["label"]) == {"0", "2"}
    assert agents.query("group == 'random'")["label"].nunique() > 3


@pytest.mark.parametrize("workers", [1, 2])
def test_a_function_that_returns_read_graphs_gives_each_run_its_own(here, workers):
    shapes = nx.star_graph(5), nx.cycle_graph(6)
    files = []
    for number, shape in enumerate(shapes):
        nx.write_edgelist(shape, f"{number}.txt", data=False)
        files.append(sb.read_graph(f"{number}.txt"))
    read, built = (
        sb.simulate(draw, TWO_ARMS, sb.TargetUCB(), rounds=50, runs=60, workers=workers).agents()
        for draw in (lambda seed: files[seed % 5 == 0], lambda seed: shapes[seed % 5 == 0])
    )
    assert set(read["degree"]) == {1, 2, 5}
    assert read.equals(built)


@pytest.mark.parametrize("afresh", [False, True])
def test_runs_side_by_side_keep_their_own_weights(afresh):
    def draw(seed):
        graph, rng = nx.wheel_graph(6), np.random.default_rng(seed)
        nx.set_edge_attributes(graph, {edge: rng.random() for edge in graph.edges}, "weight")
        return graph

    compiled, mesa = (
        sb.simulate(
            *(draw if afresh else draw(0), TWO_ARMS, sb.TargetUCB()),
            **{"weight": True, "rounds": 50, "runs": 4, "workers": 1, "engine": engine},
        ).agents()
        for engine in ("compiled", "mesa")
    )
    assert compiled.equals(mesa)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (net("wheel", 4), nx.complete_graph(4)),
        (net("wheel", 7), nx.wheel_graph(7)),
        (net("lattice", 9), nx.grid_2d_graph(3, 3)),
        (net("lattice", 8, columns=4), nx.grid_2d_graph(2, 4)),
        (net("lattice", 8, rows=2, wrap=True), nx.grid_2d_graph(2, 4, periodic=True)),
        ({"kind": "lattice", "rows": 3, "columns": 5, "wrap": True}, nx.grid_2d_graph(3, 5, True)),
    ],
)
def test_wheels_and_lattices_are_those_of_networkx(table, expected):
    graph = as_network(table).sample
    assert graph.edges == expected.number_of_edges()
    assert nx.utils.edges_equal(
        graph.to_networkx().edges, nx.convert_node_labels_to_integers(expected).edges
    )


@pytest.mark.parametrize(
    ("table", "edges"),
    [
        *((net("erdos-renyi", 8, edges=edges), edges) for edges in (0, 1, 7, 27, 28)),
        *((net("random-regular", 8, degree=degree), 4 * degree) for degree in (1, 3, 6, 7)),
    ],
)
def test_graphs_with_fixed_counts_have_them_and_favour_no_pair(table, edges):
    graphs = [as_network(table).graph(fold(1, run)).to_networkx() for run in range(500)]
    assert {(graph.number_of_edges(), nx.number_of_selfloops(graph)) for graph in graphs} == {
        (edges, 0)
    }
    assert "degree" not in table or all(map(nx.is_regular, graphs))
    joined, p = sum(map(nx.to_numpy_array, graphs))[np.triu_indices(8, 1)], edges / 28
    assert np.abs(joined - 500 * p).max() <= 4 * (500 * p * (1 - p)) ** 0.5


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (net("wheel", 3), "at least 4"),
        (net("lattice", 10), "give a square number"),
        (net("lattice", 10, rows=3), "multiply to it"),
        ({"kind": "lattice", "rows": 3}, "both rows and columns"),
        (net("random-regular", 5, degree=3), "even"),
        (net("erdos-renyi", 5, edges=11), "at most 10"),
        (net("erdos-renyi", 5, edges=3, p=0.5), "give only one"),
    ],
)
def test_impossible_shapes_are_refused(table, message):
    with pytest.raises(sb.InputError, match=message):
        as_network(table)


def test_blocks_know_their_size_without_being_drawn():
    blocks = as_network({"kind": "stochastic-block", "sizes": [600, 400], "p": BLOCKS})
    assert blocks.size() == (1000, pytest.approx(blocks.sample.edges, rel=0.01))


def test_a_network_from_a_function_is_saved_by_name_alone(here, without_figures):
    def ring(seed):
        return nx.cycle_graph(4)

    sb.simulate(ring, TWO_ARMS, sb.UCB(), rounds=5, runs=2).save("out")
    assert "python:ring" in (here / "out/scenario.toml").read_text("utf-8")
    with pytest.raises(sb.InputError, match="was defined in Python"):
        sb.run("out/scenario.toml")
