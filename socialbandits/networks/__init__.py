"""Kinds of network. Importing a module makes its kinds known to scenarios."""

from socialbandits.networks import files, given, random, regular
from socialbandits.networks.given import as_network
from socialbandits.world.network import Network

__all__ = ["Network", "as_network", "files", "given", "random", "regular"]
