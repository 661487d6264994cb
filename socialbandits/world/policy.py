"""What a policy is."""

from typing import ClassVar

from socialbandits.core.components import Component
from socialbandits.errors import InputError, require
from socialbandits.world.hooks import check_hook, inputs_of, is_by_ratios, sights_of
from socialbandits.world.inputs import INPUTS, POLICY_HOOKS, sources_of


class Policy(Component):
    """How an agent chooses. Subclass it as a frozen dataclass, with `score` or `choose`.

    A hook names the inputs it needs as its arguments, and is handed nothing else:

    - `score(self, ...)` rates one arm; the highest is played, ties at random.
    - `choose(self, ...)`, in place of `score`, returns the arm to play.
    - `prepare(self, ...)`, optional, runs once a round; `score` gets its result as `prepared`.
    - `learn(self, ...)`, optional, runs after the reward and may write to `memory`.

    Attributes:
        opening: Whether each arm is played once, in order, before the hooks decide.
        scripted: Whether the agent follows a script, and so is left out of learners' measures.
        slots: Floats of `memory` for the agent, all 0 at first.
        slots_per_arm: Further floats of `memory` for each arm.
    """

    role = "policy"
    opening: ClassVar[bool] = True
    scripted: ClassVar[bool] = False
    slots: ClassVar[int] = 0
    slots_per_arm: ClassVar[int] = 0

    def check_hooks(self) -> None:
        cls = type(self)
        require(
            hasattr(cls, "score") != hasattr(cls, "choose"),
            f"{cls.__name__} should have one of the methods score and choose",
        )
        require(
            hasattr(cls, "score") or not hasattr(cls, "prepare"),
            f"{cls.__name__}.prepare serves score only; do its work in choose",
        )
        require(
            hasattr(cls, "prepare") or "prepared" not in inputs_of(cls, "score"),
            f"{cls.__name__}.score asks for prepared, so the class needs a method prepare",
        )
        for hook in POLICY_HOOKS:
            check_hook(self, hook)

    @classmethod
    def sees(cls) -> list[str]:
        """What it is told beyond its own rewards: neighbours' actions or rewards, true means."""
        return sights_of(cls, POLICY_HOOKS)

    @classmethod
    def goes_by_ratios(cls) -> bool:
        """Whether none of its hooks needs edge weights in the user's units."""
        return all(
            is_by_ratios(cls, hook)
            for hook in POLICY_HOOKS
            if any(INPUTS[name].weighted for name in sources_of(inputs_of(cls, hook)))
        )

    def memory_size(self, arms: int) -> int:
        return self.slots + self.slots_per_arm * arms

    def _for_arms(self, arms: int) -> "Policy":
        """Itself, unless what it means depends on how many arms there are."""
        return self

    def check_fit(self, arms: int, rounds: int | None) -> None:
        """Raise `InputError` if the policy cannot play so many arms or rounds."""

    def notices(self) -> list[str]:
        return []


def check_policy_object(policy: object) -> None:
    if isinstance(policy, type) and issubclass(policy, Policy):
        raise InputError(f"the policy is the class {policy.__name__}; write {policy.__name__}()")
    if not isinstance(policy, Policy):
        raise InputError(f"the policy is {policy!r}; give one such as TargetUCB()")
    policy.check_hooks()
