"""Judge the rankings against known groups, time backbones and neighbours, and write the tables.

Needs Linux, LINKASSESS_DATA, and an Rscript on the PATH that has the package backbone.
"""

import numpy as np
from scipy import sparse

import linkassess as la
from inputs import GRAPHS, WITH_TRUTH
from linkassess._rankings.similarity import MEASURES
from r_peers import R_VERSIONS, run_backbone
from report import alone, duration, hardware, peak_memory, publish, seconds, table

DENSE = "MovieLens 1M degrees"
SAMPLES, PEER_TRIALS = 1000, 20
NEIGHBORS = 10


def quality_rows() -> list[dict[str, str]]:
    rows = {name: {"ranking": name if name == "z*" else f"`{name}`"} for name in ("z*", *MEASURES)}
    for name, load in WITH_TRUTH.items():
        graph, truth = load()
        result = la.assess(graph, rng=1)
        scores = la.evaluate(
            {"z*": result} | {m: la.similarity(result, m) for m in MEASURES}, truth
        )
        for heading, column in {name: "ppv_k", f"{name}, local": "local_ppv_k"}.items():
            values = scores[column].round(3)
            for ranking, value in values.items():
                rows[ranking][heading] = (
                    f"**{value:.3f}**" if value == values.max() else f"{value:.3f}"
                )
    return list(rows.values())


def our_backbone() -> tuple[float, str]:
    """Runs in a fresh process, so that the peak memory is its own."""
    graph = GRAPHS[DENSE]()

    def job() -> None:
        la.assess(graph, n_resamples=SAMPLES, rng=1).backbone(max_resamples=SAMPLES)

    return seconds(job, 1), peak_memory()


def backbone_rows() -> list[dict[str, str]]:
    time, peak = alone(our_backbone)
    peer = run_backbone(GRAPHS[DENSE](), PEER_TRIALS)
    return [
        {"program": "linkassess", "samples": f"{SAMPLES:,}", "time": duration(time), "peak": peak},
        {
            "program": f"R backbone {R_VERSIONS['backbone']}",
            "samples": str(PEER_TRIALS),
            "time": duration(peer.seconds),
            "peak": "",
        },
    ]


def best_by_scipy(matrix: sparse.csr_array, measure: str) -> np.ndarray:
    """The best scores of each row, in any order."""
    shared, degrees = matrix @ matrix.T, np.diff(matrix.indptr)
    rows = np.repeat(np.arange(len(degrees)), np.diff(shared.indptr))
    sizes = degrees.astype(np.float32)
    a, b, c = sizes[rows], sizes[shared.indices], shared.data
    scores = c / (a + b - c) if measure == "jaccard" else c / np.sqrt(a * b)
    scores[rows == shared.indices] = 0
    best = []
    for row in np.split(scores, shared.indptr[1:-1]):
        few = len(row) <= NEIGHBORS
        best.append(row if few else row[np.argpartition(row, -NEIGHBORS)[-NEIGHBORS:]])
    return np.concatenate(best)


def neighbor_row(name: str, measure: str) -> dict[str, str]:
    graph = GRAPHS[name]()
    matrix = graph.to_scipy().astype(np.float32)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)

    def ours() -> np.ndarray:
        return la.similarity(graph, measure, progress=False).neighbors(k=NEIGHBORS)["score"]

    expected = best_by_scipy(matrix, measure)
    assert np.allclose(np.sort(ours()), np.sort(expected[expected > 0]))
    product, theirs = (
        seconds(lambda: matrix @ matrix.T, 3),
        seconds(lambda: best_by_scipy(matrix, measure), 3),
    )
    time = seconds(ours, 5)
    return {
        "graph": name,
        "measure": measure,
        "SciPy's product": duration(product),
        "with scores and selection": duration(theirs),
        "linkassess": duration(time),
        "ratio": f"{theirs / time:.1f}",
    }


if __name__ == "__main__":
    publish("quality", table(quality_rows()))
    rows = [
        neighbor_row(name, measure)
        for name in (DENSE, "retail")
        for measure in ("jaccard", "cosine")
    ]
    publish("neighbors", table(rows))
    publish("backbones", table(backbone_rows()))
    publish("decisions", f"Measured on {hardware()}.")
