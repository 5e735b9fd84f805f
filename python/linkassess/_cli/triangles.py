"""`linkassess clustering` and `linkassess triangles`."""

from pathlib import Path
from typing import Any

import click
import pandas as pd

import linkassess as la
from linkassess._cli.names import Names
from linkassess._cli.options import (
    Command,
    connect,
    reading_options,
    running_options,
    scheduler_option,
    together,
)
from linkassess._cli.output import FIGURE_FORMATS, check_destination, deliver, draw, start_reporting
from linkassess._cli.reading import read
from linkassess._log import logger
from linkassess._resources import seed_from

PIECEWISE_OPTIONS = ("source", "target", "weight", "min_weight", "sep", "header", "encoding")
IMPLIED = (("undirected", True), ("layout", "edges"))


def sampling_options(command: Command) -> Command:
    return together(
        click.option("--error", type=float, help="Sample wedges, until shares are this accurate."),
        click.option("--n-wedges", type=int, help="Sample this many wedges for each estimate."),
        click.option(
            "--confidence", default=0.999, show_default=True, help="That the intervals hold."
        ),
    )(command)


def _log_sampling(result: la.Clustering | la.DirectedTriangles) -> bool:
    if result.confidence is not None:
        logger.info(f"intervals at confidence {result.confidence:g}, seed {result.seed}")
    return result.confidence is not None


def _without_intervals(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=table.filter(regex="(low|high)$").columns)


def _overall(result: la.Clustering | la.BipartiteClustering, is_sampled: bool) -> pd.DataFrame:
    """A column for each quantity, so that counts are written as whole numbers."""
    summary = result.summary()
    if not is_sampled:
        return pd.DataFrame({name: [getattr(result, name)] for name in summary.index})
    table = summary.T.rename_axis("estimate").reset_index()
    return table.assign(
        triangles=table["triangles"].round().astype(int), wedges=int(table["wedges"][0])
    )


def _with_names(nodes: pd.DataFrame, names: Names) -> pd.DataFrame:
    if "side" not in nodes:
        return names.apply(nodes, ["node"])
    # The right side's ids are another set, maybe of another type, which the names are not for.
    ids = nodes["node"].astype(str)
    return nodes.assign(node=ids.where(nodes["side"] == "right", names.of(pd.Index(ids))))


def _piecewise(file: str, by: str | None, reading: dict[str, Any]) -> dict[str, Any]:
    """The options for reading a graph that stays in files."""
    if file == "-":
        raise click.UsageError("--scratch and --scheduler need a file, and not standard input")
    given = {name: value for name, value in reading.items() if value is not None}
    given = {name: value for name, value in given.items() if (name, value) not in IMPLIED}
    unwanted = [name.replace("_", "-") for name in given if name not in PIECEWISE_OPTIONS]
    if unwanted := unwanted + [f"by {by}"] * (by in ("degree", "node")):
        raise click.UsageError(f"--{unwanted[0]} does not go with --scratch or --scheduler")
    return given


@click.command()
@reading_options
@click.option("--by", type=click.Choice(["degree", "bin", "node"]), help="List a row for each.")
@sampling_options
@click.option("--scratch", type=Path, metavar="FOLDER", help="Sort FILE in here, not in memory.")
@scheduler_option
@running_options()
def clustering(
    file: str,
    by: str | None,
    scratch: Path | None,
    scheduler: str | None,
    error: float | None,
    n_wedges: int | None,
    confidence: float,
    seed: int | None,
    workers: int | None,
    labels: str | None,
    output: Path | None,
    plot: Path | None,
    quiet: bool,
    **reading: Any,
) -> None:
    """Measure the clustering of FILE (- for standard input), an undirected graph by default.

    In a bipartite graph, it counts butterflies. --plot draws degrees and clustering by degree.
    With --scratch or --scheduler, FILE may be of any size, or a folder, and wedges are sampled.

    \b
    Examples:
      linkassess clustering friends.txt --plot clustering.png
      linkassess clustering web.txt.gz --error 0.01 --by bin
      linkassess clustering baskets.csv --layout baskets --by degree
    """
    check_destination(output, [file, labels])
    check_destination(plot, [file, labels], FIGURE_FORMATS)
    if by == "node" and (error, n_wedges) != (None, None):
        raise click.UsageError("--by node needs exact counts; leave out --error and --n-wedges")
    options: dict[str, Any] = {
        "error": error,
        "n_wedges": n_wedges,
        "confidence": confidence,
        "rng": seed,
    }
    options |= {"workers": workers, "progress": start_reporting(quiet)}
    names = Names.read(labels, reading["encoding"])
    result: la.Clustering | la.BipartiteClustering
    if scratch or scheduler:
        options |= _piecewise(file, by, {**reading, "labels": labels})
        result = la.distributed.clustering(
            file, client=connect(scheduler), scratch=scratch, **options
        )
    else:
        graph = read(file, reading, default="undirected")
        if isinstance(graph, la.DiGraph):
            raise click.UsageError("for a directed graph, use `linkassess triangles`")
        if by == "bin" and isinstance(graph, la.BipartiteGraph):
            raise click.UsageError("a bipartite graph has no bins; give --by degree")
        names = names.for_nodes(graph._labels[0])
        result = la.clustering(graph, **options)

    is_sampled = isinstance(result, la.Clustering) and _log_sampling(result)
    if by is None:
        table = _overall(result, is_sampled)
    else:
        table = getattr(result, f"by_{by}")
        table = table.rename_axis([name or "node" for name in table.index.names]).reset_index()
        table = _with_names(table, names) if by == "node" else table
        table = table if is_sampled else _without_intervals(table)
    deliver([table], output)
    draw(result.plot, plot)


@click.command()
@reading_options
@click.option("--closure", is_flag=True, help="List how often each type of wedge closes.")
@click.option("--degrees", is_flag=True, help="List the three degree distributions.")
@click.option("--sample", type=int, metavar="N", help="List N random triangles, of any type.")
@sampling_options
@running_options()
def triangles(
    file: str,
    closure: bool,
    degrees: bool,
    sample: int | None,
    error: float | None,
    n_wedges: int | None,
    confidence: float,
    seed: int | None,
    workers: int | None,
    labels: str | None,
    output: Path | None,
    plot: Path | None,
    quiet: bool,
    **reading: Any,
) -> None:
    """Count the triangles of the directed graph in FILE (- for standard input) by their type.

    `null` is what random directions would give. --plot draws how each type of wedge closes.

    \b
    Examples:
      linkassess triangles votes.txt --plot closure.png
      linkassess triangles links.txt.gz --closure --error 0.01
      linkassess triangles friends.txt --sample 100 --seed 1
    """
    check_destination(output, [file, labels])
    check_destination(plot, [file, labels], FIGURE_FORMATS)
    if closure + degrees + (sample is not None) > 1:
        raise click.UsageError("give only one of --closure, --degrees and --sample")
    if sample is not None and (error, n_wedges, plot) != (None, None, None):
        raise click.UsageError("--sample takes no --error, --n-wedges or --plot")
    effort: dict[str, Any] = {"workers": workers, "progress": start_reporting(quiet)}
    names = Names.read(labels, reading["encoding"])
    graph = read(file, reading, default="directed" if sample is None else "undirected")
    if isinstance(graph, la.BipartiteGraph) or (sample is None and isinstance(graph, la.Graph)):
        raise click.UsageError("for a graph without directions, use `linkassess clustering`")
    names = names.for_nodes(graph.labels())

    if sample is not None:
        seed = seed_from(seed)
        linked = graph.to_undirected() if isinstance(graph, la.DiGraph) else graph
        table = la.sample_triangles(linked, sample, rng=seed, **effort)
        logger.info(f"seed {seed}")
        return deliver([names.apply(table, "abc")], output)

    assert isinstance(graph, la.DiGraph)
    result = la.directed_triangles(
        graph, error=error, n_wedges=n_wedges, confidence=confidence, rng=seed, **effort
    )
    logger.info(f"reciprocity {result.reciprocity:.4f}")
    is_sampled = _log_sampling(result)
    if closure:
        table = result.wedges.to_frame().join(result.closure)
    elif degrees:
        table = result.by_degree
    else:
        table = result.summary() if is_sampled else _without_intervals(result.summary())
    deliver([table.reset_index()], output)
    return draw(result.plot, plot)
