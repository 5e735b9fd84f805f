"""`linkassess assess`."""

from pathlib import Path
from typing import Any

import click

import linkassess as la
from linkassess._cli.names import Names
from linkassess._cli.options import read, reading_options, running_options, start_reporting
from linkassess._cli.output import check_destination, deliver
from linkassess._graph import SIDES, Side
from linkassess._pilot import Method
from linkassess._reading import logger

DEFAULT_TOP = 20
STOP_REASONS = {
    "n_resamples": "as asked",
    "settled": "the best pairs have settled",
    "limit": "the limit; the order of the best pairs is still noisy",
}


@click.command()
@reading_options
@click.option("--side", type=click.Choice(SIDES), help="Whose pairs to assess.  [default: left]")
@click.option("--n-resamples", type=int, help="Random graphs to draw.  [default: until settled]")
@click.option("--top", type=click.IntRange(min=0), help=f"Pairs to list.  [default: {DEFAULT_TOP}]")
@click.option("--all", "list_all", is_flag=True, help="List all such pairs.")
@click.option("--node", metavar="ID", help="List only the pairs of this node.")
@click.option("--missing", is_flag=True, help="If undirected, list the best pairs without an edge.")
@click.option("--spurious", is_flag=True, help="If undirected, list the edges, worst first.")
@running_options
def assess(
    file: str,
    side: Side | None,
    n_resamples: int | None,
    top: int | None,
    list_all: bool,
    node: str | None,
    missing: bool,
    spurious: bool,
    method: Method,
    seed: int | None,
    workers: int | None,
    labels: str | None,
    output: Path | None,
    quiet: bool,
    **reading: Any,
) -> None:
    """Rank the pairs of nodes in FILE (- for standard input) by the neighbours that they share.

    \b
    Examples:
      linkassess assess ratings.csv --left movieId --right userId --labels movies.csv
      linkassess assess baskets.csv --layout baskets --node butter --top 5 --seed 1
      linkassess assess proteins.txt --undirected --missing
    """
    if list_all and top is not None:
        raise click.UsageError("give --top or --all, not both")
    if (node is not None) + missing + spurious > 1:
        raise click.UsageError("give only one of --node, --missing and --spurious")
    check_destination(output, inputs=[file, labels])
    progress = start_reporting(quiet)

    names = Names.read(labels, reading["encoding"])
    kinds = {"side": side, "missing": missing or None, "spurious": spurious or None}
    graph = read(file, reading | kinds, ids_may_overlap=True)
    if isinstance(graph, la.DiGraph):
        raise click.UsageError("a directed graph cannot be assessed; give --undirected")
    # Mistakes show before the long part.
    assessed = None if isinstance(graph, la.Graph) else side or "left"
    ids = graph.labels() if isinstance(graph, la.Graph) else graph.labels(side or "left")
    names.check(ids)
    chosen = None if node is None else names.find(node, ids, assessed)

    result = la.assess(
        graph,
        side=side or "left",
        n_resamples=n_resamples,
        method=method,
        rng=seed,
        workers=workers,
        progress=progress,
    )
    run = result.diagnostics
    logger.info(
        f"{run.samples:,} samples ({STOP_REASONS[run.stopped]}); "
        f"burn-in {run.burn_in} rounds, thinning {run.thinning}, seed {run.seed}"
    )
    k = result.n_pairs + graph.n_edges if list_all else DEFAULT_TOP if top is None else top
    query = result.missing_links if missing else result.spurious_links if spurious else result.top
    deliver([names.apply(query(k) if node is None else result.neighbors(chosen, k))], output)
