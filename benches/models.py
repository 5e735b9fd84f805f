"""Time the generators beside NetworKit, measure how well BTER fits, and write the tables.

Needs Linux, LINKASSESS_DATA, Matplotlib, NetworkX, NetworKit and 12 GiB. It takes five minutes.
"""

import warnings
from pathlib import Path

import networkit
import networkx
import numpy as np
from scipy import sparse

import linkassess as la
from inputs import SNAP, WITH_TRUTH, data, snap
from report import DOCS, alone, duration, hardware, memory, publish, seconds, table

SEEDS = 5
# The nodes of an ideal model, and the scale and edge factor of a Kronecker graph, for each size.
SIZES = [(1_250_000, 19, 21), (12_500_000, 22, 25.5)]


def model_for(name: str, size: int) -> la.Model:
    nodes, scale, edge_factor = SIZES[size]
    if name == "Kronecker":
        return la.Kronecker(scale, edge_factor=edge_factor)
    ideal = la.BTER.ideal(n_nodes=nodes, mean_degree=16, max_degree=10_000, transitivity=0.15)
    wanted = ideal.by_degree
    if name == "Chung-Lu":
        return la.ChungLu(
            np.random.default_rng(0).permutation(wanted.index.repeat(wanted["nodes"]))
        )
    return la.BTER(wanted["nodes"], wanted["clustering"], calibrate=name == "BTER")


def ours(name: str, size: int) -> tuple[int, float, float]:
    """Edges, seconds and bytes. Runs in a fresh process, so that the peak is its own."""
    model, edges = model_for(name, size), []
    Path("/proc/self/clear_refs").write_text("5")
    before = memory("VmRSS")
    time = seconds(lambda: edges.append(model.generate(rng=1).n_edges), 3)
    return edges[0], time, memory("VmHWM") - before


def theirs(name: str, size: int) -> tuple[int, float]:
    _, scale, edge_factor = SIZES[size]
    if name == "Kronecker":
        generator = networkit.generators.RmatGenerator(
            scale, int(edge_factor), 0.57, 0.19, 0.19, 0.05
        )
    else:
        nodes = model_for("BTER", size).by_degree["nodes"]
        generator = networkit.generators.ChungLuGenerator(nodes.index.repeat(nodes).tolist())
    graphs = []
    time = seconds(lambda: graphs.append(generator.generate()), 1 if size else 3)
    return graphs[0].numberOfEdges(), time


def speed_rows(size: int) -> list[dict[str, str]]:
    peers, rows = {name: alone(theirs, name, size) for name in ("Chung-Lu", "Kronecker")}, []
    for name in ("BTER", "BTER, published", "Chung-Lu", "Kronecker"):
        edges, time, peak = alone(ours, name, size)
        peer_edges, peer_time = peers.get(name, peers["Chung-Lu"])
        rows.append(
            {
                "model": name,
                "edges": f"{edges:,}",
                "time": duration(time),
                "million edges a second": f"{edges / time / 1e6:.0f}",
                "NetworKit's": f"{peer_edges / peer_time / 1e6:.1f}",
                "ratio": f"{edges / time / (peer_edges / peer_time):.0f}",
                "bytes an edge": f"{peak / edges:.1f}",
            }
        )
    return rows


def fitted_graphs() -> dict[str, la.Graph]:
    drugs = WITH_TRUTH["drug classes"]()[0].to_scipy()
    made = {
        "power-law cluster": networkx.powerlaw_cluster_graph(20_000, 5, 0.5, seed=5),
        "small world": networkx.watts_strogatz_graph(20_000, 12, 0.15, seed=5),
        "geometric": networkx.random_geometric_graph(20_000, 0.015, seed=5),
    }
    return {
        **{name: snap(name) for name in SNAP},
        "yeast": la.read_graph(data("yeast-collins.txt", "graphs")),
        **{name: la.Graph.from_networkx(graph) for name, graph in made.items()},
        "Kronecker 16": la.Kronecker(16, noise=0.1).generate(rng=5),
        "drugs that share a target": la.Graph.from_edges(
            *sparse.triu(drugs @ drugs.T, 1).nonzero()
        ),
    }


def fit_row(name: str, graph: la.Graph) -> dict[str, str]:
    errors = []
    for calibrate in (True, False):
        with warnings.catch_warnings(action="ignore"):
            model = la.BTER.fit(graph, calibrate=calibrate)
        rows = la.compare(graph, {seed: model.generate(rng=seed) for seed in range(SEEDS)})
        relative = (rows[["edges", "transitivity"]] / rows.loc["real"] - 1).abs().max()
        errors.append(
            {
                "edges": f"{relative['edges']:.1%}",
                "degrees": f"{rows['degree_ks'].max():.3f}",
                "transitivity": f"{relative['transitivity']:.1%}",
                "worst bin": f"{rows['clustering_gap'].max():.3f}",
            }
        )
    return {"graph": name} | {key: f"{errors[0][key]} ({errors[1][key]})" for key in errors[0]}


def comparison_rows(name: str) -> list[dict[str, str]]:
    graph, models = snap(name), {"BTER": la.BTER, "Chung-Lu": la.ChungLu, "Kronecker": la.Kronecker}
    rows = la.compare(
        graph, {key: model.fit(graph).generate(rng=1) for key, model in models.items()}
    )
    rows.plot().savefig(DOCS / "figures" / f"{name}.png", dpi=80)
    formats = {
        **dict.fromkeys(["edges", "isolated", "components"], ",.0f"),
        **dict.fromkeys(["eigenvalue", "effective_diameter"], ".1f"),
        **dict.fromkeys(["transitivity", "degree_ks", "clustering_gap"], ".3f"),
    }
    return [
        {"graph": f"**{name}**" if key == "real" else key}
        | {f"`{column}`": format(row[column], spec) for column, spec in formats.items()}
        for key, row in rows.iterrows()
    ]


if __name__ == "__main__":
    publish(
        "comparison",
        table(comparison_rows("ca-HepTh") + comparison_rows("soc-Epinions1")),
        "models.md",
    )
    publish("fits", table([fit_row(*item) for item in fitted_graphs().items()]))
    publish("generators", table(speed_rows(0) + speed_rows(1)))
    publish("models", f"Measured on {hardware()}, beside NetworKit {networkit.__version__}.")
