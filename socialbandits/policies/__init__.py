"""Decision rules. Importing a module makes its policies known to scenarios."""

from socialbandits.policies import copying, rivals, scripted, ucb
from socialbandits.policies.contract import Policy

__all__ = ["Policy", "copying", "rivals", "scripted", "ucb"]
