"""Compiles the hooks of a setting."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from socialbandits.core.components import Component
from socialbandits.core.drafts import draft_of, drafts_for
from socialbandits.core.fingerprints import Unidentifiable
from socialbandits.core.introspection import is_ours
from socialbandits.engine.deferred_errors import can_defer, deferring_scope, deferring_source
from socialbandits.engine.hook_loops import Form, pass_source, scope
from socialbandits.engine.parameters import Parameters
from socialbandits.engine.state import Hooks, new_minds, new_scratch
from socialbandits.errors import InputError, require
from socialbandits.jit.compiler import compile_source, summarise_failure
from socialbandits.jit.hook_pointers import address_of, allocates
from socialbandits.jit.state_pointers import StatePointer
from socialbandits.world.hook_inputs import REPAY, STATING
from socialbandits.world.hooks import hooks_of, is_users_own
from socialbandits.world.setting import Setting
from socialbandits.world.tables import World, new_agents, new_arcs, new_means, new_pairs
from socialbandits.world.weights import own_ticks

_HOOKS_BY_PASS = (
    ("prepare", "choose", "score", *STATING, "pay", "worth", "exposure"),
    ("learn",),
    (REPAY,),
)
_PLAIN = Form()


class NotCompilable(Exception):
    """Raised when numba cannot compile a user's hook; the Mesa engine can still run it."""


@dataclass(frozen=True)
class Compiled:
    """Holds one component's hooks as machine code, with its packed parameters."""

    passes: list[Any]  # numba's result for each pass; None where it has none
    parameters: Parameters
    notice: str | None = None  # why a score that is marked for drafts has none


_compiled: WeakKeyDictionary[Setting, list[Compiled]] = WeakKeyDictionary()
_built_in: dict[tuple, Any] = {}  # only a user's code can change, and fingerprints are slow


def compiled_hooks(setting: Setting) -> list[Compiled]:
    """Return the machine code of each of `setting.hooked`, compiling it the first time.

    Raises `NotCompilable` if numba refuses a user's hook.
    """
    if setting not in _compiled:
        arms, traits = setting.bandit.all_arms, setting.differences.names
        form = Form(_needs_scaling(setting))
        of_policies = form._replace(own_clocks=setting.has("changes_players"))
        _compiled[setting] = [
            compile_component(x, arms, of_policies if x.role == "policy" else form, traits)
            for x in setting.hooked
        ]
    return _compiled[setting]


def _needs_scaling(setting: Setting) -> bool:
    """Return whether a tick may differ from a weight of 1. If not, whole counts stay integers."""
    # Dividing whole weights by a scale of 1 would make a user's policy a quarter slower.
    graph = setting.network.sample
    if (weight := graph.arc_weights()) is None:
        return False
    if setting.network.random:
        return True
    return bool((own_ticks(graph.arcs()[0], weight, graph.agents).scale != 1).any())


def compile_component(
    component: Component,
    arms: int,
    form: Form = _PLAIN,
    traits: Sequence[str] = (),
) -> Compiled:
    """Compile the hooks of a policy, bandit, rule or recommender, and return the code.

    A score whose fast approximations (its drafts) do not compile is compiled without them.
    """
    owner, parameters = type(component), Parameters(component, arms, traits)
    passes: list[Any] = []
    notice = None
    for hooks in _HOOKS_BY_PASS:
        methods = {hook: method for hook, method in hooks_of(component).items() if hook in hooks}
        compile_pass, code = partial(_compile_pass, owner, methods, parameters, form), None
        if draft_of(methods.get("score")):
            try:
                code = compile_pass(drafts_for(methods["score"]))
            except Exception as error:
                reason = _reason(error, parameters)
                notice = f'policy "{component.kind}" plays without its drafts ({reason})'
        try:
            passes.append(code or (compile_pass([]) if methods else None))
        except Exception as error:  # numba signals unsupported code with many types
            raise not_compiled(component, parameters, error) from error
    return Compiled(passes, parameters, notice)


def _compile_pass(
    owner: type, methods: dict[str, Any], parameters: Parameters, form: Form, drafts: list
) -> Any:
    """Generate and compile one loop over lanes that calls these hooks."""
    source = pass_source(owner, list(methods), parameters, form, len(drafts))
    key = owner, source, *methods.values()
    if key in _built_in:
        return _built_in[key]
    minds, means = new_minds(0, 1, 0, False), new_means(np.zeros((1, 1)), 1, 1)
    world = World(new_agents(0, 0, 1, []), means, new_arcs(0), new_pairs(0), minds.watched)
    example = minds, new_scratch(1), hook_table([], 0), world
    names = scope() | methods | dict(zip(("first_score", "second_score"), drafts, strict=False))
    if not drafts and can_defer(owner, list(methods)):
        source = deferring_source(owner, list(methods), parameters, form)
        names |= deferring_scope(methods["score"])
    code = compile_source(source, names, (*map(StatePointer, example), (0,) * 6), checked=True)
    # numba frees nothing when an exception passes, as one does from a draft that is unsure.
    require(not (drafts and allocates(code)), "it makes an array, a list or a text")
    if all(map(is_ours, [owner, *methods.values()])):
        _built_in[key] = code
    return code


def not_compiled(component: Component, parameters: Parameters, error: Exception) -> Exception:
    """Return the error to raise for a component whose hooks failed to compile."""
    name, reason = f'{component.role} "{component.kind}"', _reason(error, parameters)
    if is_users_own(component):
        return NotCompilable(f"{name} cannot be compiled ({reason})")
    return InputError(
        f"the built-in {name} did not compile ({reason}), though it should. "
        "Check that numba works here, or ask for the engine mesa"
    )


def _reason(error: Exception, parameters: Parameters) -> str:
    """Return, in a few words for the user, why compiling failed."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, Unidentifiable):
        return f"it depends on {error}"
    for name, reason in parameters.left_out.items():
        if f"Unknown attribute '{name}' of type Parameters" in str(error):
            return reason
    return summarise_failure(error)


def hook_table(rows: list[Compiled], policies: int) -> Hooks:
    """Return the addresses and parameters of compiled components, as the kernel reads them.

    `rows` are the policies, then the bandit, then the modules' parts.
    """
    address = np.zeros((len(rows), len(_HOOKS_BY_PASS)), np.int64)
    for row, compiled in enumerate(rows):
        address[row] = [address_of(code) if code else 0 for code in compiled.passes]
    reals = _padded([each.parameters.reals for each in rows], np.float64)
    integers = _padded([each.parameters.integers for each in rows], np.int64)
    return Hooks(address, reals, integers, bandit=policies)


def _padded(rows: list[list], dtype: type) -> np.ndarray:
    """Return lists of unequal length as one array, padded with zeros."""
    table: np.ndarray = np.zeros((len(rows), max(map(len, rows), default=0)), dtype)
    for row, values in enumerate(rows):
        table[row, : len(values)] = values
    return table
