"""Writes the manual's tables of hook inputs and of measures from their definitions."""

from manual import publish, table

from socialbandits.study.measures.adoption import Adoption
from socialbandits.study.measures.followers import FollowerCounts
from socialbandits.study.measures.influencers import Influencers
from socialbandits.world.hook_inputs import INPUTS, POLICY_HOOKS


def offered(row):
    hooks = [f"`{hook}`" for hook in POLICY_HOOKS if hook in row.hooks]
    places = ["a policy"] if len(hooks) == len(POLICY_HOOKS) else hooks
    places = ["a policy but for its probabilities"] if row.name == "key" else places
    others = {"worth": "a rule", "exposure": "a recommender", "pay": "arms"}
    return ", ".join([*places, *(name for hook, name in others.items() if hook in row.hooks)])


if __name__ == "__main__":
    rows = [
        [f"`{row.name}`{' ¹' if row.per_arm else ''}", row.meaning, offered(row)]
        for row in INPUTS.values()
    ]
    publish("inputs", table(["Input", "Meaning", "Offered to"], rows))
    for measure in (Influencers, FollowerCounts, Adoption):
        rows = [[f"`{name}`", column.meaning] for name, column in measure.columns.items()]
        publish(f"{measure.__name__} columns", table(["Column", "Meaning"], rows))
