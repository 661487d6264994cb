"""What a result folder from an earlier version needs, to open and to play again as it was."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

import pandas as pd

from socialbandits.analysis.intervals import margin
from socialbandits.core.graph import natural_key
from socialbandits.errors import HeavyTailNotice, LockInNotice, Notice
from socialbandits.policies.scripted import with_drawn_rewards
from socialbandits.scenario.study import Condition
from socialbandits.storage.manifest import Manifest
from socialbandits.world.rules import Agreement

_RECORDED_REWARDS_SINCE = "1.6"  # before this version, `Replay` drew all its rewards
_TAILS = {"rare runs carry the mean": HeavyTailNotice, "rare runs could": LockInNotice}


@dataclass(frozen=True)
class _AgreementOfFormat2(Agreement):
    """Values an untried arm at 0."""

    def worth(self, mean: Sequence[float], their_plays: Sequence[int], arms: int) -> float:  # type: ignore[override]
        total = 0.0
        for arm in range(arms):
            total += their_plays[arm] * mean[arm]
        return total


def as_it_was_played(condition: Condition, manifest: Manifest) -> Condition:
    """Return a stored condition under the rules of the version that played it."""
    if manifest["format_version"] >= 3:
        return condition
    setting, bandit = condition.setting, copy(condition.setting.bandit)
    if bandit.order == "shuffled":  # a user's own arms may have had a field of that name
        object.__setattr__(bandit, "order", "given")
    rewiring = setting.rewiring
    if rewiring and type(rewiring.rule) is Agreement:
        rewiring = replace(rewiring, rule=_AgreementOfFormat2())
    setting = replace(setting, bandit=bandit, rewiring=rewiring)
    version = manifest.get("versions", {}).get("socialbandits", "0")
    if natural_key(version) < natural_key(_RECORDED_REWARDS_SINCE):
        setting = with_drawn_rewards(setting)
    return replace(condition, setting=setting)


def with_bands(tables: dict[str, pd.DataFrame], manifest: Manifest) -> dict[str, pd.DataFrame]:
    """Return the tables with the bands of regret, which before format 3 were only drawn."""
    if manifest["format_version"] >= 3:
        return tables
    curves = tables["curves"]
    runs = curves["point"].map(lambda point: manifest["conditions"][point]["runs"])
    mean, half = curves["regret"], margin(curves["sd"], runs)
    return tables | {"curves": curves.assign(ci_low=mean - half, ci_high=mean + half)}


def doubts(summary: pd.DataFrame, manifest: Manifest) -> list[Notice]:
    """Return a notice if intervals from before format 3 may be too narrow."""
    return [
        kind(
            "this result is from a version whose intervals did not allow for rare runs, which its "
            "summary warns of; run its scenario again before you quote them"
        )
        for start, kind in _TAILS.items()
        if manifest["format_version"] < 3 and summary["warning"].str.startswith(start).any()
    ][:1]
