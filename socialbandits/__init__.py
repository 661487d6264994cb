"""Bandit learners on networks who see their neighbours' actions, never their rewards.

The names in `__all__` are the public interface, and every module is private. They are listed
in `__init__.pyi` and imported on first use, so that the command line starts at once.
"""

import lazy_loader as _lazy_loader

__version__ = "2.4.0"
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
