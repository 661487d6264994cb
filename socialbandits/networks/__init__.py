"""Kinds of network. Importing a module makes its kinds known to scenarios."""

from socialbandits.networks import given, random, regular
from socialbandits.networks.contract import Network
from socialbandits.networks.given import as_network

__all__ = ["Network", "as_network", "given", "random", "regular"]
