"""What a policy is, and what it may ask to see."""

from typing import ClassVar

from socialbandits.components import Component
from socialbandits.errors import require
from socialbandits.hooks import check_hook, inputs_of

# One value for each arm: a number in `score`, a sequence in the other hooks.
ARM_INPUTS = ("plays", "wins", "mean", "watched", "watched_last", "watched_wins", "true_mean")
_AGENT_INPUTS = ("t", "log_t", "arms", "degree", "neighbours", "memory", "key")
HOOK_INPUTS = {
    "prepare": (*ARM_INPUTS, *_AGENT_INPUTS),
    "choose": (*ARM_INPUTS, *_AGENT_INPUTS),
    "score": (*ARM_INPUTS, *_AGENT_INPUTS, "arm", "prepared"),
    "learn": (*ARM_INPUTS, *_AGENT_INPUTS, "arm", "reward"),
}
_SIGHTS = {
    "actions": {"watched", "watched_last"},
    "rewards": {"watched_wins"},
    "true means": {"true_mean"},
}

# Within a round, `score` gets the key numbered by its arm, and the other hooks get these.
PREPARE_DRAW, LEARN_DRAW = -2, -3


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

    @classmethod
    def check_hooks(cls) -> None:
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
        for hook, offered in HOOK_INPUTS.items():
            check_hook(cls, hook, offered)

    @classmethod
    def sees(cls) -> list[str]:
        """What it is told beyond its own rewards: neighbours' actions or rewards, true means."""
        asked = {name for hook in HOOK_INPUTS for name in inputs_of(cls, hook)}
        return [sight for sight, inputs in _SIGHTS.items() if asked & inputs]

    def memory_size(self, arms: int) -> int:
        return self.slots + self.slots_per_arm * arms

    def check_fit(self, arms: int, rounds: int | None) -> None:
        """Raise `InputError` if the policy cannot play so many arms or rounds."""

    def notices(self) -> list[str]:
        return []


def check_policy_object(policy: object) -> None:
    if isinstance(policy, type) and issubclass(policy, Policy):
        require(False, f"the policy is the class {policy.__name__}; write {policy.__name__}()")
    require(isinstance(policy, Policy), f"the policy is {policy!r}; give one such as TargetUCB()")
    type(policy).check_hooks()  # type: ignore[attr-defined]
