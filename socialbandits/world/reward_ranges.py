"""The range of a bandit's rewards, and whether a policy can play within it."""

from math import inf
from typing import Any

from socialbandits.errors import InputError
from socialbandits.world.policy import Policy, Range

LARGEST = 1e120  # of a reward: its sums, and their squares, must not overflow


def covers(outer: Range | None, inner: Range) -> bool:
    """Return whether one range lies within another. An `outer` of None covers everything."""
    return outer is None or (outer[0] <= inner[0] and inner[1] <= outer[1])


def reflected(mean: float, low: float, high: float) -> float:
    """Return a mean folded back into `low` to `high`, as by a mirror at each end."""
    if low <= mean <= high:
        return mean
    if high - low == inf:
        return 2 * low - mean if mean < low else 2 * high - mean
    along = abs(mean - low) % (2 * (high - low))
    return min(high, low + min(along, 2 * (high - low) - along))


def shown(ends: Any) -> str:
    """Return a range as text, such as "[0, 1]"."""
    return f"[{ends[0]:g}, {ends[1]:g}]"


def check_reward_range(policy: Policy, bandit: Any) -> None:
    """Raise `InputError` if the arms can pay rewards outside the range that the policy needs."""
    if not covers(policy.needs_range, bandit.reward_range):
        raise InputError(
            f"{policy.kind} needs rewards in {shown(policy.needs_range)}, and the reward_range of "
            f"{bandit.kind} arms is {shown(bandit.reward_range)}; use a policy for rewards of any "
            "size, such as target-ucb or epsilon-greedy, or arms such as beta",
        )


def range_notices(policy: Policy, bandit: Any) -> list[str]:
    """Return a list with a notice if the arms can pay beyond what the policy's theory assumes."""
    if covers(policy.assumes_range, bandit.reward_range):
        return []
    return [
        f"the theory of {policy.kind} assumes rewards in {shown(policy.assumes_range)}, and "
        f"{bandit.kind} arms can pay others; it still plays, but its exploring does not scale "
        "with the rewards"
    ]


def paid_out_of_range(ends: Range) -> str:
    """Return the words for a reward that lies outside a bandit's range."""
    return f"paid NaN, infinity or a reward outside its reward_range, {shown(ends)},"
