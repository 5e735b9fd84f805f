"""What the commands that assess a graph have in common."""

from pathlib import Path
from typing import Any

import click

import linkassess as la
from linkassess._chains.pilot import Method
from linkassess._cli.names import Names
from linkassess._cli.options import (
    Command,
    connect,
    method_option,
    reading_options,
    scheduler_option,
    together,
)
from linkassess._cli.output import FIGURE_FORMATS, check_apart, check_destination, start_reporting
from linkassess._cli.reading import read
from linkassess._graph import SIDES, Side
from linkassess._log import logger

STOP_REASONS = {
    "n_resamples": "as asked",
    "settled": "the best pairs have settled",
    "limit": "the limit; the order of the best pairs is still noisy",
}


def job_options(command: Command) -> Command:
    return together(
        reading_options,
        method_option,
        click.option("--side", type=click.Choice(SIDES), help="Whose pairs.  [default: left]"),
        click.option("--n-resamples", type=int, help="Graphs to draw.  [default: until settled]"),
        click.option(
            "--checkpoint", type=Path, metavar="FILE", help="Keep the samples here, and resume."
        ),
        scheduler_option,
    )(command)


class Job:
    """A graph that has been read and checked, so that mistakes show before the long part."""

    def __init__(
        self,
        file: str,
        side: Side | None,
        n_resamples: int | None,
        method: Method,
        checkpoint: Path | None,
        scheduler: str | None,
        seed: int | None,
        workers: int | None,
        labels: str | None,
        output: Path | None,
        plot: Path | None,
        quiet: bool,
        **reading: Any,
    ) -> None:
        check_destination(plot, [file, labels], FIGURE_FORMATS)
        check_apart(checkpoint=checkpoint, output=output, plot=plot)
        progress = start_reporting(quiet)
        client = connect(scheduler)
        names = Names.read(labels, reading["encoding"])
        graph = read(file, {**reading, "side": side}, ids_may_overlap=True)
        if isinstance(graph, la.DiGraph):
            raise click.UsageError("a directed graph cannot be assessed; give --undirected")
        self.graph, self.plot = graph, plot
        self.side = None if isinstance(graph, la.Graph) else side or "left"
        self.ids = graph.labels() if isinstance(graph, la.Graph) else graph.labels(side or "left")
        if isinstance(graph, la.BipartiteGraph) and side is None and reading["left"] is None:
            names.refuse_other_side(graph)
        self.names = names.for_nodes(self.ids)
        self.effort: dict[str, Any] = {"workers": workers, "progress": progress}
        self._sampling: dict[str, Any] = {"n_resamples": n_resamples, "method": method, "rng": seed}
        self._sampling |= {"checkpoint": checkpoint, "client": client}

    def assess(self) -> la.Assessment:
        result = la.assess(self.graph, side=self.side or "left", **self._sampling, **self.effort)
        run = result.diagnostics
        logger.info(
            f"{run.samples:,} samples ({STOP_REASONS[run.stopped]}); "
            f"burn-in {run.burn_in} rounds, thinning {run.thinning}, seed {run.seed}"
        )
        if not result.n_pairs:
            logger.warning(f"no two of the {result._space.describe()} share a neighbour")
        return result
