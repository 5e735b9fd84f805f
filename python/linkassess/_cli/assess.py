"""`linkassess assess`."""

from pathlib import Path
from typing import Any

import click

import linkassess as la
from linkassess._cli.job import Job, job_options
from linkassess._cli.options import running_options
from linkassess._cli.output import check_destination, deliver, draw
from linkassess._rankings.similarity import MEASURES, NULL_MEASURES

DEFAULT_TOP = 20


@click.command()
@job_options
@click.option("--top", type=click.IntRange(min=0), help=f"Pairs to list.  [default: {DEFAULT_TOP}]")
@click.option("--all", "list_all", is_flag=True, help="List all such pairs.")
@click.option("--node", metavar="ID", help="List only the pairs of this node.")
@click.option("--each", is_flag=True, help="List the best pairs of each node.")
@click.option("--missing", is_flag=True, help="If undirected, list the best pairs without an edge.")
@click.option("--spurious", is_flag=True, help="If undirected, list the edges, worst first.")
@click.option("--measure", type=click.Choice(MEASURES), help="Rank by this in place of z*.")
@running_options()
def assess(
    top: int | None,
    list_all: bool,
    node: str | None,
    each: bool,
    missing: bool,
    spurious: bool,
    measure: Any,
    output: Path | None,
    **options: Any,
) -> None:
    """Rank the pairs of nodes in FILE (- for standard input) by the neighbours that they share.

    --plot draws the observed counts against the expected ones.

    \b
    Examples:
      linkassess assess ratings.csv --left movieId --right userId --labels movies.csv
      linkassess assess baskets.csv --layout baskets --each --top 5 -o related.csv
      linkassess assess proteins.txt --undirected --missing
    """
    if list_all and top is not None:
        raise click.UsageError("give --top or --all, not both")
    if (node is not None) + each + missing + spurious > 1:
        raise click.UsageError("give only one of --node, --each, --missing and --spurious")
    if measure and (spurious or options["plot"]):
        raise click.UsageError("--spurious and --plot are for z*, and take no --measure")
    is_sampled = measure in (None, *NULL_MEASURES)
    if not is_sampled and any(options[name] for name in ("n_resamples", "checkpoint", "scheduler")):
        raise click.UsageError(f"{measure} draws no samples, and takes no options for them")
    check_destination(output, inputs=[options["file"], options["labels"]])
    job = Job(output=output, **options, missing=missing or None, spurious=spurious or None)
    chosen = None if node is None else job.names.find(node, job.ids, job.side)

    result: Any = job.assess() if is_sampled else job.graph
    if measure:
        result = la.similarity(result, measure, side=job.side, **job.effort)
    k = result._space.n_pairs if list_all else DEFAULT_TOP if top is None else top
    query = result.missing_links if missing else result.spurious_links if spurious else result.top
    table = result.neighbors(chosen, k) if each or node is not None else query(k)
    deliver([job.names.apply(table)], output)
    draw(lambda: result.plot(), job.plot)
