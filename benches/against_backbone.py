"""Time linkassess and R backbone in one run, check their answers, and write the docs' tables.

Needs Linux, LINKASSESS_DATA, and an Rscript on the PATH that has the package backbone.
"""

import statistics
import sys
import time
from dataclasses import replace

import numpy as np

import linkassess as la
from inputs import GRAPHS
from linkassess._links.null import PooledNull
from linkassess._links.sampling import tally_of
from linkassess._resources import Effort
from r_peers import R_VERSIONS, run_backbone
from report import alone, duration, hardware, peak_memory, publish, table

TRIALS = 1000
# Its error there is nearly all bias, which more trials would only make it slower to reach.
FEWER_TRIALS = {"movielens-small": 200}
# Where the peer's chain is long enough, the two programs must differ by little more than noise.
AGREEING = {"senate114"}
SEEDS = range(5)
# For each graph beside the peer: the two sample counts whose times give our slope.
SLOPE_SAMPLES = {
    "senate114": (1000, 21_000),
    "groceries": (1000, 11_000),
    "movielens-small": (200, 2200),
    "MovieLens 1M degrees": (200, 700),
}
REFERENCE_SAMPLES = 10_000
REFERENCE_STRETCH = 4


def timed_assess(graph: la.BipartiteGraph, samples: int, seed: int) -> tuple[float, la.Assessment]:
    start = time.perf_counter()
    result = la.assess(graph, n_resamples=samples, rng=seed, progress=False)
    return time.perf_counter() - start, result


def seconds_per_sample(graph: la.BipartiteGraph, few: int, many: int) -> float:
    differences = (timed_assess(graph, many, s)[0] - timed_assess(graph, few, s)[0] for s in SEEDS)
    return statistics.median(differences) / (many - few)


class Reference:
    """The p-values of all co-occurring pairs, from chains far longer than the default."""

    def __init__(self, graph: la.BipartiteGraph) -> None:
        result = la.assess(graph, n_resamples=1000, rng=2**32, progress=False)
        observation, short = result._observation, result._schedule
        stretched = {
            name: REFERENCE_STRETCH * getattr(short, name) for name in ("burn_in", "thinning")
        }
        tally = tally_of(observation, replace(short, **stretched), REFERENCE_SAMPLES, Effort())

        matrix = graph.to_scipy()
        product = (matrix @ matrix.T).tocoo()
        upper = product.row < product.col
        sources, targets = product.row[upper], product.col[upper]
        self.places = sources.astype(np.int64) * graph.n_left + targets
        labels = graph.labels("left")
        numbers = observation.space.labels.get_indexer(labels).astype(np.uint32)
        pairs = np.column_stack([numbers[sources], numbers[targets]])
        self.cells = observation.cells_of(pairs, Effort())
        assert len(self.cells.numbers) == result.n_pairs
        assert np.array_equal(self.cells.counts, product.data[upper])
        self.pvalues = PooledNull(observation, tally).pvalue(self.cells, "greater")

    def error(self, pvalues: np.ndarray) -> float:
        return float(np.sqrt(np.mean(np.square(pvalues - self.pvalues))))

    def error_of(self, result: la.Assessment) -> float:
        return self.error(result._null.pvalue(self.cells, "greater"))

    def error_of_independent_trials(self) -> float:
        return float(np.sqrt(np.mean(self.pvalues * (1 - self.pvalues)) / TRIALS))


def time_to_error(graph: la.BipartiteGraph, reference: Reference, goal: float) -> tuple[int, float]:
    """The fewest samples, in steps of 5%, whose error reaches `goal`, and their time."""
    samples = 1
    while True:
        runs = (timed_assess(graph, samples, seed) for seed in SEEDS)
        times, errors = zip(*((t, reference.error_of(result)) for t, result in runs), strict=True)
        error = float(np.sqrt(np.mean(np.square(errors))))
        if error <= goal:
            return samples, statistics.median(times)
        # The error falls no faster than 1 / samples, so this step does not overshoot.
        samples = max(samples + 1, round(samples * max(1.05, error / goal)))


def default_run(name: str) -> dict[str, str]:
    """Runs in a fresh process, so that the peak memory is its own."""
    graph = GRAPHS[name]()
    start = time.perf_counter()
    result = la.assess(graph, rng=1, progress=False)
    result.top(100)
    seconds = time.perf_counter() - start
    peak = peak_memory()
    run = result.diagnostics
    return {
        "graph": name,
        "left": f"{graph.n_left:,}",
        "right": f"{graph.n_right:,}",
        "edges": f"{graph.n_edges:,}",
        "samples": f"{run.samples:,}",
        "burn-in": str(run.burn_in),
        "thinning": str(run.thinning),
        "time": duration(seconds),
        "peak memory": peak,
    }


def publish_defaults() -> None:
    publish("defaults", table([alone(default_run, name) for name in GRAPHS]))


def main() -> None:
    publish_defaults()
    costs, ratios, accuracy = [], [], []
    for name, sample_counts in SLOPE_SAMPLES.items():
        print(f"Running {name}", file=sys.stderr)
        graph = GRAPHS[name]()
        trials = FEWER_TRIALS.get(name, TRIALS)
        ours, peer = seconds_per_sample(graph, *sample_counts), run_backbone(graph, trials)
        ratios.append(peer.seconds_per_trial / ours)
        costs.append(
            {
                "graph": name,
                "backbone": duration(peer.seconds_per_trial),
                "linkassess": duration(ours),
                "ratio": f"{ratios[-1]:,.0f}",
            }
        )
        reference = Reference(graph)
        peer_error = reference.error(peer.pvalues[reference.places])
        noise = reference.error_of_independent_trials()
        assert name not in AGREEING or peer_error < 1.5 * noise, f"{name}: off by {peer_error}"
        samples, seconds = time_to_error(graph, reference, peer_error)
        _, seconds_to_noise = time_to_error(graph, reference, noise)
        accuracy.append(
            {
                "graph": name,
                "backbone's trials": f"{trials:,}",
                "its error": f"{peer_error:.4f}",
                "its time": duration(peer.seconds),
                "our samples": f"{samples:,}",
                "our time": duration(seconds),
                "ratio": f"{peer.seconds / seconds:,.0f}",
                "ideal error": f"{noise:.4f}",
                "our time to that": duration(seconds_to_noise),
            }
        )
        print(costs[-1], accuracy[-1], sep="\n", file=sys.stderr)

    mean = f"{statistics.geometric_mean(ratios):,.0f}"
    costs.append({"graph": "geometric mean", "backbone": "", "linkassess": "", "ratio": mean})
    publish("setting", f"Measured on {hardware()}, beside R backbone {R_VERSIONS['backbone']}.")
    publish("cost", table(costs))
    publish("accuracy", table(accuracy))


if __name__ == "__main__":
    main()
