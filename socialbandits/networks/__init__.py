"""Kinds of network. Importing a module makes its kinds known to scenarios."""

from socialbandits.networks import files, given, random, regular
from socialbandits.networks.contract import Network
from socialbandits.networks.given import as_network

__all__ = ["Network", "as_network", "files", "given", "random", "regular"]
