"""Kinds of network. Importing a module makes its kinds known to scenarios."""

from socialbandits.networks import contacts, files, given, random, regular
from socialbandits.networks.given import as_network
from socialbandits.world.network import Network

__all__ = ["Network", "as_network", "contacts", "files", "given", "random", "regular"]
