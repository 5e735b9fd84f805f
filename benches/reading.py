"""Time the way from a text file to a graph beside NetworKit, and write the table.

Needs Linux and NetworKit. It takes three minutes.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import networkit
import numpy as np
import pandas as pd

import linkassess as la
from report import duration, hardware, publish, seconds, table

NODES, EDGES = 1_000_000, 10_000_000
# A label's pattern, the separator, and whether NetworKit may take labels as positions.
FILES = {
    "integers": ("{}", " ", True),
    "integers, with commas": ("{}", ",", True),
    "sparse integers": ("{}000123", "\t", False),
    "text labels": ("user_{}", "\t", False),
}


def row(name: str, path: Path) -> dict[str, str]:
    pattern, sep, is_continuous = FILES[name]
    rng = np.random.default_rng(0)
    labels = pd.Index([pattern.format(node + 1) for node in rng.permutation(NODES)])
    ends = (rng.random((2, EDGES)) ** 2 * NODES).astype(np.int64)
    pd.DataFrame(dict(enumerate(map(labels.take, ends)))).to_csv(
        path, sep=sep, header=False, index=False
    )

    reader, edges = networkit.graphio.EdgeListReader(sep, 1, continuous=is_continuous), []

    def read_theirs() -> None:
        graph = reader.read(str(path))
        edges.append(graph.numberOfEdges() - graph.numberOfSelfLoops())

    theirs = seconds(read_theirs, 3 if is_continuous else 1)
    ours = seconds(lambda: edges.append(la.read_graph(path).n_edges), 3)
    assert len(set(edges)) == 1
    command = [sys.executable, "-m", "linkassess", "clustering", path, "--n-wedges", "1", "-q"]
    whole = seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), 3)
    return {
        "file": name,
        "size": f"{path.stat().st_size / 1e6:.0f} MB",
        "NetworKit": duration(theirs),
        "`read_graph`": duration(ours),
        "ratio": f"{theirs / ours:.1f}",
        "a whole command": duration(whole),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rows = [row(name, Path(folder, "edges.txt")) for name in FILES]
    publish(
        "reading",
        f"{table(rows)}\n\nMeasured on {hardware()}, beside NetworKit {networkit.__version__}.",
    )
