"""`linkassess randomize`."""

from pathlib import Path
from typing import Any

import click

import linkassess as la
from linkassess._cli.names import Names
from linkassess._cli.options import (
    method_option,
    read,
    reading_options,
    running_options,
    start_reporting,
)
from linkassess._cli.output import FIGURE_FORMATS, check_destination, deliver, draw
from linkassess._pilot import Method
from linkassess._reading import logger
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
    check_destination(output, inputs)
    check_destination(plot, inputs, FIGURE_FORMATS)
    progress = start_reporting(quiet)

    names = Names.read(labels, reading["encoding"])
    graph = read(file, reading)
    # Ids on the right side are another set, which the names are not for.
    named = ["source"] if isinstance(graph, la.BipartiteGraph) else ["source", "target"]
    names.check(graph._labels[0])

    seed = seed_from(seed)
    running: dict[str, Any] = {"method": method, "workers": workers, "progress": progress}
    samples = la.samples(graph, count, rounds=rounds, rng=seed, **running)
    logger.info(f"seed {seed}")
    draw(lambda: la.mixing(graph, **running).plot(), plot)

    tables = enumerate((names.apply(sample.edges(), named) for sample in samples), start=1)
    if output is not None and NUMBER in output.name:
        for number, table in tables:
            path = output.with_name(output.name.replace(NUMBER, str(number).zfill(len(str(count)))))
            check_destination(path, inputs)
            deliver([table], path)
    elif n_samples is None:
        deliver((table for _, table in tables), output)
    else:
        columns = ["sample", "source", "target"]
        deliver((table.assign(sample=number)[columns] for number, table in tables), output)
