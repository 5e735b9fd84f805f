"""How the quality of z* grows with the samples and with the length of the chain."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from linkassess._errors import check_flag, check_type, extra
from linkassess._links.null import PooledNull
from linkassess._links.result import Assessment
from linkassess._links.sampling import tally_of
from linkassess._links.schedule import Schedule
from linkassess._rankings.evaluation import Standings
from linkassess._rankings.truth import GroundTruth

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Each sample of the second curve is a chain of its own, so these are few.
SAMPLES_A_LENGTH = 100


@dataclass(frozen=True, eq=False, repr=False)
class Convergence:
    """PPV_k `by_samples`, with the chain as it was run, and `by_rounds`, from the input."""

    by_samples: pd.Series[float]
    by_rounds: pd.Series[float]
    burn_in: int

    def plot(self) -> Figure:
        """Both curves, on logarithmic axes. Needs Matplotlib."""
        with extra("plot"):
            from linkassess._plots.links import convergence_figure

        return convergence_figure(self)

    def __repr__(self) -> str:
        first, last = self.by_samples.iloc[[0, -1]]
        samples = self.by_samples.index[-1]
        return f"<Convergence: PPV_k {first:.3f} from one sample, {last:.3f} from {samples:,}>"


def convergence(result: Assessment, truth: GroundTruth, *, missing: bool = False) -> Convergence:
    """Repeat an assessment with fewer samples and with shorter chains, and judge each by PPV_k.

    Both curves rise and then level off. Where they do is the least effort that this graph needs.
    `missing` is as for `evaluate`.
    """
    check_type("result", result, Assessment)
    check_flag("missing", missing)
    schedule, observation = result._schedule, result._null.observation

    def quality(schedule: Schedule, samples: int) -> float:
        null = PooledNull(observation, tally_of(observation, schedule, samples, result._effort))
        repeated = Assessment(null, schedule, result.diagnostics, result._effort)
        return Standings(repeated, truth, missing).ppv(None)

    most = result.diagnostics.samples
    by_samples = {count: quality(schedule, count) for count in _steps_below(most)}
    by_samples[most] = Standings(result, truth, missing).ppv(None)
    by_rounds = {
        rounds: quality(replace(schedule, burn_in=rounds, batch=1), SAMPLES_A_LENGTH)
        for rounds in [0, *_steps_below(3 * schedule.burn_in)]
    }
    return Convergence(
        pd.Series(by_samples, name="ppv_k").rename_axis("samples"),
        pd.Series(by_rounds, name="ppv_k").rename_axis("rounds"),
        schedule.burn_in,
    )


def _steps_below(end: int) -> list[int]:
    """1, 2, 5, 10, 20, ..."""
    steps = (digit * 10**power for power in range(len(str(end))) for digit in (1, 2, 5))
    return [step for step in steps if step < end]
