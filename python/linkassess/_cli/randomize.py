"""`linkassess randomize`."""

from pathlib import Path
from typing import Any

import click

import linkassess as la
from linkassess._chains.pilot import Method
from linkassess._cli.names import Names
from linkassess._cli.options import method_option, reading_options, running_options
from linkassess._cli.output import (
    FIGURE_FORMATS,
    check_destination,
    deliver,
    deliver_graph,
    draw,
    start_reporting,
)
from linkassess._cli.reading import read
from linkassess._formats import GRAPH_FORMATS, TABLE_FORMATS
from linkassess._formats.labels import edge_tables
from linkassess._log import logger
from linkassess._resources import seed_from

NUMBER = "{}"


@click.command()
@reading_options
@click.option("-n", "--n-samples", type=click.IntRange(min=1), help="Graphs to draw.  [default: 1]")
@click.option("--rounds", type=int, help="For each graph.  [default: as many as FILE needs]")
@method_option
@running_options()
def randomize(
    file: str,
    n_samples: int | None,
    rounds: int | None,
    plot: Path | None,
    method: Method,
    seed: int | None,
    workers: int | None,
    labels: str | None,
    output: Path | None,
    quiet: bool,
    **reading: Any,
) -> None:
    """List the edges of random graphs with the degrees of FILE (- for standard input).

    With -n, a first column numbers the graphs from 1. If the output's name holds {}, each graph
    gets a file of its own, with its number there. --plot draws how fast the chain mixes.

    \b
    Examples:
      linkassess randomize friends.txt --undirected --seed 1 -o random.csv
      linkassess randomize links.txt --directed -n 100 -o 'null-{}.csv'
      linkassess randomize baskets.csv --layout baskets -n 1000 -o samples.parquet
    """
    count, inputs = n_samples or 1, [file, labels]
    has_own_files = output is not None and NUMBER in output.name
    check_destination(
        output, inputs, GRAPH_FORMATS if has_own_files or not n_samples else TABLE_FORMATS
    )
    check_destination(plot, inputs, FIGURE_FORMATS)
    progress = start_reporting(quiet)

    names = Names.read(labels, reading["encoding"])
    graph = read(file, reading)
    names = names.for_nodes(graph._labels[0])

    seed = seed_from(seed)
    running: dict[str, Any] = {"method": method, "workers": workers, "progress": progress}
    samples = la.samples(graph, count, rounds=rounds, rng=seed, **running)
    logger.info(f"seed {seed}")
    draw(lambda: la.mixing(graph, **running).plot(), plot)

    if names.path is not None:
        # Ids on the right side are another set, which the names are not for.
        left = names.of(graph._labels[0])
        shown = left, graph._labels[1] if isinstance(graph, la.BipartiteGraph) else left
        samples = (sample._from_sorted(sample._ends, shown) for sample in samples)
    if n_samples is not None and not has_own_files:
        tables = (
            table.assign(sample=number)[["sample", *table.columns]]
            for number, sample in enumerate(samples, start=1)
            for table in edge_tables(sample)
        )
        return deliver(tables, output)
    for number, sample in enumerate(samples, start=1):
        path = output and output.with_name(
            output.name.replace(NUMBER, str(number).zfill(len(str(count))))
        )
        check_destination(path, inputs, GRAPH_FORMATS)
        deliver_graph(sample, path)
    return None
