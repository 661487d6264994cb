"""Imperfect observation in the Mesa model."""

from typing import TYPE_CHECKING

from socialbandits.core.randomness import fold
from socialbandits.world.mind import NO_ARM
from socialbandits.world.observation import Observation, after_look, arc_key

if TYPE_CHECKING:
    from socialbandits.model.agent import BanditAgent


def observed_actions(agent: "BanditAgent", observation: Observation) -> list[int]:
    """Take this round's imperfect looks, and return the action last seen of each neighbour."""
    model, held = agent.model, agent._held
    for other in agent.neighbours if model.round > observation.delay else ():
        key = fold(arc_key(model._run_key, agent.number, other.number), model.round)
        before, action = held.get(other.number, NO_ARM), _action_before(other, observation.delay)
        held[other.number] = after_look(
            before, action, agent.mind.arms, observation.chance, observation.error, key
        )
    return [held.get(number, NO_ARM) for number in agent._watching]


def _action_before(agent: "BanditAgent", delay: int) -> int:
    """Return the arm that an agent played `delay` rounds ago."""
    closed_since = delay - agent.model._is_open
    return agent.action if closed_since < 0 else agent._play_record.past_arms[-1 - closed_since]
