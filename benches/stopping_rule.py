"""Check the stopping rule against known groups, and write the docs' table."""

import statistics

import linkassess as la
from inputs import WITH_TRUTH
from report import publish, table

SEEDS = range(10)
LONG_RUN = 10_000


def row(name: str, graph: la.BipartiteGraph, truth: la.GroundTruth) -> dict[str, str]:
    def summary(results: list[la.Assessment]) -> str:
        values = [la.ppv_k(result, truth) for result in results]
        return f"{statistics.mean(values):.3f} ± {statistics.stdev(values):.3f}"

    stopped = [la.assess(graph, rng=seed) for seed in SEEDS]
    long = [la.assess(graph, n_resamples=LONG_RUN, rng=len(SEEDS) + seed) for seed in SEEDS]
    samples = sorted({result.diagnostics.samples for result in stopped})
    return {
        "graph": name,
        "stopped at": ", ".join(f"{count:,}" for count in samples),
        "PPV_k there": summary(stopped),
        f"PPV_k at {LONG_RUN:,}": summary(long),
    }


if __name__ == "__main__":
    publish("stopping", table([row(name, *load()) for name, load in WITH_TRUTH.items()]))
