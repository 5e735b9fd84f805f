"""`linkassess evaluate`."""

from pathlib import Path
from typing import Any, cast

import click

import linkassess as la
from linkassess._cli.job import Job, job_options
from linkassess._cli.options import running_options
from linkassess._cli.output import check_destination, deliver, draw
from linkassess._rankings.similarity import MEASURES
from linkassess._rankings.truth import HIDDEN_SHARE, LAYOUT_HEADERS
from linkassess._resources import seed_from


@click.command()
@job_options
@click.option("--truth", metavar="FILE", help="The pairs that are known to be true.")
@click.option(
    "--truth-layout",
    type=click.Choice(list(LAYOUT_HEADERS)),
    help="What its two columns hold, unless they are named node and group, or source and target.",
)
@click.option(
    "--truth-header/--no-truth-header", default=None, help="Whether its row one is names."
)
@click.option(
    "--missing",
    is_flag=True,
    help="Judge only pairs without an edge; with no --truth, by edges that it hides.",
)
@click.option(
    "--hide", type=float, metavar="SHARE", help=f"Those edges.  [default: {HIDDEN_SHARE}]"
)
@click.option(
    "--measure",
    "measures",
    type=click.Choice(MEASURES),
    multiple=True,
    help="A ranking to compare z* with; may be repeated.  [default: all]",
)
@click.option("-k", type=click.IntRange(min=1), help="For PPV_k.  [default: the true pairs]")
@running_options()
def evaluate(
    truth: str | None,
    truth_layout: Any,
    truth_header: bool | None,
    missing: bool,
    hide: float | None,
    measures: tuple[Any, ...],
    k: int | None,
    output: Path | None,
    **options: Any,
) -> None:
    """Judge z* and the classic measures by how well they find known pairs in FILE.

    --plot draws PPV_k by the number of samples and by the length of the chain.

    \b
    Examples:
      linkassess evaluate proteins.txt --undirected --truth complexes.csv
      linkassess evaluate proteins.txt --missing
    """
    if truth is None and not missing:
        raise click.UsageError("give --truth, or --missing to hide some edges and look for them")
    if truth is not None and hide is not None:
        raise click.UsageError("give --truth or --hide, not both")
    check_destination(output, inputs=[options["file"], options["labels"], truth])
    # One seed repeats both the hiding and the samples.
    options["seed"] = options["seed"] if truth else seed_from(options["seed"])
    job = Job(output=output, **options, missing=missing or None)
    if truth is None:
        share = HIDDEN_SHARE if hide is None else hide
        job.graph, known = la.hold_out(cast(la.Graph, job.graph), share, rng=options["seed"])
    else:
        known = _read(truth, truth_layout, truth_header, options["encoding"])
    # A truth about other nodes is refused before the sampling.
    known._within(job.ids, job.side)

    result = job.assess()
    others = {name: la.similarity(result, name, **job.effort) for name in measures or MEASURES}
    table = la.evaluate({"z*": result, **others}, known, k=k, missing=missing)
    deliver([table.reset_index()], output)
    draw(lambda: la.convergence(result, known, missing=missing).plot(), job.plot)


def _read(path: str, layout: Any, header: bool | None, encoding: str) -> la.GroundTruth:
    try:
        return la.GroundTruth.read(path, layout=layout, header=header, encoding=encoding)
    except la.InputError as error:
        flags = "--header, --no-header", "--truth-header, --no-truth-header"
        raise la.InputError(str(error).replace(*flags)) from None
