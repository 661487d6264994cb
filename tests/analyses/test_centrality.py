import networkx as nx
import numpy as np
import pytest

from socialbandits.analyses.influence import centrality
from socialbandits.core.graph import Graph, from_networkx

GRAPHS = {
    "club": nx.karate_club_graph(),
    "directed, in parts": nx.gnp_random_graph(30, 0.06, seed=1, directed=True),
    "grid": nx.convert_node_labels_to_integers(nx.grid_2d_graph(5, 6)),
    "pair": nx.path_graph(2),
    "no edges": nx.empty_graph(3),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_betweenness_is_that_of_networkx(name):
    expected = list(nx.betweenness_centrality(GRAPHS[name]).values())
    assert centrality.betweenness(from_networkx(GRAPHS[name])) == pytest.approx(expected, abs=1e-14)


def test_sampled_sources_find_a_stars_hub_on_every_path():
    assert centrality.betweenness(from_networkx(nx.star_graph(600))).tolist() == [1] + [0] * 600


def test_a_clique_is_measured_without_listing_its_edges():
    listed = centrality.centralities(from_networkx(nx.complete_graph(7)))
    assert centrality.centralities(Graph(7, complete=True)).equals(listed)
    huge = centrality.centralities(Graph(10**6, complete=True))
    assert np.unique(huge, axis=0).tolist() == [[999_999, 1e-6, 0]]
