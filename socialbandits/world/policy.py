"""The base class of policies, and their parameters that are drawn for each agent."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import Field, replace
from functools import cache, wraps
from inspect import isfunction, unwrap
from typing import Any, ClassVar, get_type_hints

from socialbandits.core.components import Component, parameter_values
from socialbandits.core.introspection import is_ours
from socialbandits.errors import InputError, located, require
from socialbandits.world.draws import Draw, as_draw
from socialbandits.world.hook_inputs import INPUTS, STATING, sources_of
from socialbandits.world.hooks import check_hook, inputs_of, is_by_ratios, revealed_to

Range = tuple[float, float]
UNIT: Range = (0.0, 1.0)


def powers(**of_parameters: float) -> Mapping[str, float]:
    """Return keyword arguments as a policy's `reward_powers`."""
    return of_parameters


def bounds(**of_parameters: Range) -> Mapping[str, Range]:
    """Return keyword arguments as a policy's `fit_bounds`."""
    return of_parameters


class DrawAltered(InputError):
    """Raised when a policy's `__post_init__` changes a parameter that was drawn for an agent."""


class _UnlessStated:
    """Supplies the default of `opening` for each class: true unless stated chances decide."""

    def __get__(self, _: object, owner: Any) -> bool:
        return owner._decides_by() not in STATING


class Policy(Component):
    """Decides which arm an agent plays. Subclass it as a frozen dataclass, with one way to decide.

    A hook names the inputs it needs as its arguments, and is handed nothing else:

    - `score(self, ...)` rates one arm; the highest is played, ties at random.
    - `choose(self, ...)`, in place of `score`, returns the arm to play.
    - `probability(self, ...)` returns the chance of playing one `arm`. It serves for fitting, and
      for playing too if there is no `score` or `choose`.
    - `probabilities(self, chances, ...)` does the same for all arms in one call, by writing each
      one's chance to `chances`.
    - `prepare(self, ...)`, optional, runs once a round; the others get its result as `prepared`.
    - `learn(self, ...)`, optional, runs after the reward and may write to `memory`.

    Any numeric parameter may be given as a `Draw`. Each agent's hooks then see its own number.

    Attributes:
        opening: Whether each arm is played once before the hooks decide. By default
            it is, unless stated probabilities alone decide.
        scripted: Whether the agent follows a script, and so is left out of learners' measures.
        slots: Floats of `memory` for the agent, all 0 at first.
        slots_per_arm: Further floats of `memory` for each arm.
        needs_range: The rewards, as `(low, high)`, beyond which it is meaningless. Arms that
            can pay others are refused.
        assumes_range: Those that its theory assumes. Arms that can pay others get a notice.
        fit_bounds: For each parameter, the `(low, high)` within which it is fitted.
        reward_powers: How its parameters go with the unit of reward. `{"beta": -1}` says that it
            plays the same on rewards k times as large, if `beta` is multiplied by k⁻¹. Its
            `fit_bounds` are then for rewards of about 1, and move with a recording's unit.
            A subclass does not inherit it.

    Examples:
        >>> import socialbandits as sb
        >>> class Follower(sb.Policy):
        ...     def score(self, mean, watched_last):
        ...         return mean + 0.1 * watched_last
        >>> Follower.sees()
        ['actions']
    """

    role = "policy"
    opening: ClassVar[bool] = _UnlessStated()  # type: ignore[assignment]
    scripted: ClassVar[bool] = False
    slots: ClassVar[int] = 0
    slots_per_arm: ClassVar[int] = 0
    needs_range: ClassVar[Range | None] = None
    assumes_range: ClassVar[Range | None] = None
    fit_bounds: ClassVar[Mapping[str, Range]] = bounds()
    reward_powers: ClassVar[Mapping[str, float] | None] = None
    _prepares: ClassVar[bool] = True  # False if `prepare` serves only a score that is set aside
    _has_lapses: ClassVar[bool] = False  # a parameter of its own is the chance of playing any arm
    _keeps_exploring: ClassVar[bool] = False  # it copies, but gives up no arm for good

    def __init_subclass__(cls) -> None:
        """Keep a user's subclass from inheriting `reward_powers`, and let it take draws."""
        super().__init_subclass__()
        if not is_ours(cls) and "reward_powers" not in vars(cls):
            cls.reward_powers = None  # a subclass may bring amounts of its own
        if "__post_init__" in vars(cls):
            cls.__post_init__ = _skipped_for_draws(cls.__post_init__)  # type: ignore[method-assign]

    def __post_init__(self) -> None:
        """Check the parameters; with draws, the checks wait for each agent's numbers."""
        if not _parse_draws(self):
            super().__post_init__()

    def check_hooks(self, traits: Collection[str] = ()) -> None:
        """Raise `InputError` unless it has one way to decide, and its hooks ask for known inputs.

        Args:
            traits: The names of the traits that its hooks may ask for.
        """
        cls = type(self)
        decides = cls._decides_by()
        require(
            hasattr(cls, decides) or not hasattr(cls, "probabilities"),
            f"{cls.__name__}.probabilities should ask for chances, and write each arm's to it",
        )
        require(
            callable(getattr(cls, decides, None))
            and not (decides == "choose" and hasattr(cls, "score")),
            f"{cls.__name__} should have one of the methods score and choose, or else probability",
        )
        require(
            decides != "choose" or not hasattr(cls, "prepare"),
            f"{cls.__name__}.prepare serves score only; do its work in choose",
        )
        require(
            hasattr(cls, "prepare") or "prepared" not in inputs_of(cls, decides),
            f"{cls.__name__}.{decides} asks for prepared, so the class needs a method prepare",
        )
        for hook in cls._hooks():
            check_hook(self, hook, traits)

    @classmethod
    def _decides_by(cls) -> str:
        """Return the name of the hook that picks the arm in play."""
        if hasattr(cls, "choose"):
            return "choose"
        return "score" if hasattr(cls, "score") else cls._states_by(STATING[::-1])

    @classmethod
    def _states_by(cls, preferred: tuple[str, ...] = STATING) -> str:
        """Return the hook that states its chances: a subclass's before its parent's.

        Of a class that has both, a fit needs only one arm's chance, and play needs all.
        """
        hooks = preferred if "chances" in inputs_of(cls, "probabilities") else STATING[:1]
        defined = (hook for each in cls.__mro__ for hook in hooks if hook in vars(each))
        return next(defined, "probability")

    @classmethod
    def _hooks(cls) -> tuple[str, ...]:
        """Return the names of the hooks that run in play, if it has them."""
        return (*(["prepare"] if cls._prepares else []), cls._decides_by(), "learn")

    @classmethod
    def sees(cls) -> list[str]:
        """List what its hooks are told beyond the agent's own rewards.

        Returns:
            Any of `"actions"` and `"rewards"`, of the neighbours, and `"true means"`.
        """
        return revealed_to(cls, cls._hooks())

    @classmethod
    def goes_by_ratios(cls) -> bool:
        """Return whether none of its hooks needs edge weights in the user's units."""
        return all(
            is_by_ratios(cls, hook)
            for hook in cls._hooks()
            if any(INPUTS[name].weighted for name in sources_of(inputs_of(cls, hook)))
        )

    @classmethod
    def of_kind(cls, kind: object) -> Any:
        """Look up a built-in policy by its name in scenarios.

        Args:
            kind: A name such as `"target-ucb"`, or `"soft-target-ucb"` for its noisy form.

        Returns:
            The policy's class.
        """
        from socialbandits.world.soft_policies import SOFT, soft_class

        if isinstance(kind, str) and kind.startswith(SOFT):
            owner: Any = super().of_kind(kind.removeprefix(SOFT))
            return soft_class(owner)
        return super().of_kind(kind)

    def _rescaled(self, name: str, value: Any, factor: float) -> Any:
        """Return the value with which a parameter does the same, on rewards × `factor`."""
        power = (self.reward_powers or {}).get(name)
        return value * factor**power if power and factor != 1 else value

    def memory_size(self, arms: int) -> int:
        """Count the floats of `memory` that each agent has.

        Args:
            arms: The number of arms.

        Returns:
            `slots + slots_per_arm * arms`.
        """
        return self.slots + self.slots_per_arm * arms

    def _for_arms(self, arms: int) -> "Policy":
        """Return the policy as it plays so many arms, which is usually itself."""
        return self

    def _names_arms(self) -> bool:
        """Return whether it treats some arm differently because of that arm's number."""
        return False

    def check_fit(self, arms: int, rounds: int | None) -> None:
        """Raise `InputError` if the policy cannot play so many arms or rounds.

        Args:
            arms: The number of arms.
            rounds: The number of rounds, or None if there is no last one.
        """

    def notices(self) -> list[str]:
        """Return any warnings about its parameters."""
        return []

    def _for_bandit(self, bandit: Any) -> "Policy":
        """Return the policy as it plays on this bandit, which is usually itself."""
        return self._for_arms(bandit.all_arms)

    def _notices_on(self, bandit: Any) -> list[str]:
        """Return any warnings about playing it on these arms."""
        return []


def states_probabilities(owner: type[Policy]) -> bool:
    """Return whether a class states probabilities that describe how it really chooses.

    A parent's says nothing of a subclass that decides in another way.
    """
    if not isfunction(getattr(owner, owner._states_by(), None)):
        return False
    stated_in = _defined_in(owner, owner._states_by())
    deciding = () if owner._decides_by() in STATING else ("prepare", owner._decides_by())
    return all(
        issubclass(stated_in, _defined_in(owner, hook)) for hook in deciding if hasattr(owner, hook)
    )


def _defined_in(owner: type, name: str) -> type:
    """Return the class, among `owner` and its bases, that defines an attribute."""
    return next(each for each in owner.__mro__ if name in vars(each))


def check_policy_object(policy: object, traits: Collection[str] = ()) -> None:
    """Raise `InputError` unless this is an instance of a `Policy` with sound hooks."""
    if isinstance(policy, type) and issubclass(policy, Policy):
        raise InputError(f"the policy is the class {policy.__name__}; write {policy.__name__}()")
    if not isinstance(policy, Policy):
        raise InputError(f"the policy is {policy!r}; give one such as TargetUCB()")
    policy.check_hooks(traits)
    for name, value in policy.other_attributes().items():
        require(
            not isinstance(value, Draw),
            f"{policy.kind}.{name} is a Draw, and only parameters can be; mark the class "
            f"@dataclass(frozen=True), and declare {name}: float",
        )


def draws_of(component: Component) -> dict[str, Draw]:
    """Return a component's parameters that are a `Draw`, by name."""
    values = parameter_values(component)
    return {name: value for name, value in values.items() if isinstance(value, Draw)}


def for_agent(policy: Any, traits: Mapping[str, float]) -> Any:
    """Return the policy with one agent's numbers in place of its draws."""
    own: dict[str, float] = {}
    for name in draws_of(policy):
        value = float(traits[name])
        own[name] = int(value) if is_whole_parameter(policy, name) and value % 1 == 0 else value
    played = replace(policy, **own) if own else policy
    for name, value in own.items():
        if getattr(played, name) != value:
            raise DrawAltered(
                f"{policy.kind} changes its drawn {name} when made; do that in the hook"
            )
    return played


def has_own_checks(component: Component) -> bool:
    """Return whether a user's code runs when it is made, and so may refuse or set anything."""
    methods = (getattr(type(component), name) for name in ("__post_init__", "validate"))
    return not all(is_ours(unwrap(method)) for method in methods)


def is_whole_parameter(component: Component, name: str) -> bool:
    """Return whether a parameter is annotated as an `int`."""
    owner: Any = type(component)
    return _annotations(owner).get(name) in (int, int | None)


@cache
def _annotations(owner: Any) -> dict[str, Any]:
    """Return a class's resolved annotations, or none if they cannot be resolved."""
    with suppress(NameError):  # a user's annotation that only a type checker can resolve
        return get_type_hints(owner)
    return {}


def _is_drawn(policy: Policy, field: Field) -> bool:
    """Return whether a numeric parameter was given as a `Draw`, or as a table for one."""
    owner: Any = type(policy)
    value, annotation = getattr(policy, field.name), _annotations(owner).get(field.name, Any)
    if annotation in (float, int, float | None, int | None, float | int):
        return isinstance(value, Draw | Mapping) and "for_all" not in field.metadata
    return annotation is Any and isinstance(value, Draw)


def _parse_draws(policy: Policy) -> bool:
    """Turn tables among a policy's numbers into `Draw`s, and return whether it has any.

    Its other checks then wait for `for_agent` to put numbers in.
    """
    drawn = [field for field in policy.parameters() if _is_drawn(policy, field)]
    for field in drawn:
        with located(policy.key(field.name)):
            object.__setattr__(policy, field.name, as_draw(getattr(policy, field.name)))
    if drawn:
        policy._check_fields([field for field in policy.parameters() if field not in drawn])
    return bool(drawn)


def _skipped_for_draws(post_init: Callable) -> Callable:
    """Wrap a subclass's `__post_init__`, so that it runs only once draws have become numbers."""

    @wraps(post_init)
    def checked(self: Policy, *arguments: Any) -> None:
        if not _parse_draws(self):
            post_init(self, *arguments)

    return checked
