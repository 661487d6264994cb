"""Spares numba work on the functions that only ever end up inside another.

numba optimises each function and makes machine code of it, and then does so again for every
caller, up to the entry point. A fragment stops before both, and leaves them to the entry point.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Fragment(JITCodeLibrary):
    """Holds a function's code unoptimised, to be linked into its callers."""

    _shared_module: Any

    def _optimize_final_module(self) -> None:
        """Skip optimising, and mark the functions so that only their callers emit machine code."""
        self._shared_module = self._final_module.clone()
        for function in self._shared_module.functions:
            if not function.is_declaration and function.linkage.name == "external":
                function.linkage = "linkonce_odr"
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class FragmentCompiler(Compiler):
    """Compiles a helper only as far as is needed to inline it into its caller."""

    def __init__(self, typing: Any, target: Any, _: Any, *others: Any) -> None:
        super().__init__(typing, target, _Fragment(target.codegen(), "fragment"), *others)
