"""`linkassess evaluate`."""

from pathlib import Path
from typing import Any

import click

import linkassess as la
from linkassess._cli.job import Job, job_options
from linkassess._cli.options import running_options
from linkassess._cli.output import check_destination, deliver, draw
from linkassess._links.pairs import PairSpace
from linkassess._rankings.similarity import MEASURES
from linkassess._rankings.truth import LAYOUT_HEADERS
from linkassess._resources import Effort


@click.command()
@job_options
@click.option("--truth", required=True, metavar="FILE", help="The pairs that are known to be true.")
@click.option(
    "--truth-layout",
    type=click.Choice(list(LAYOUT_HEADERS)),
    help="What its two columns hold, unless they are named node and group, or source and target.",
)
@click.option(
    "--truth-header/--no-truth-header", default=None, help="Whether its row one is names."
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
    truth: str,
    truth_layout: Any,
    truth_header: bool | None,
    measures: tuple[Any, ...],
    k: int | None,
    output: Path | None,
    **options: Any,
) -> None:
    """Judge z* and the classic measures by how well they find known pairs in FILE.

    --plot draws PPV_k by the number of samples and by the length of the chain.

    \b
    Example:
      linkassess evaluate proteins.txt --undirected --truth complexes.csv
    """
    check_destination(output, inputs=[options["file"], options["labels"], truth])
    job = Job(output=output, **options)
    try:
        known = la.GroundTruth.read(
            truth, layout=truth_layout, header=truth_header, encoding=options["encoding"]
        )
    except la.InputError as error:
        flags = "--header, --no-header", "--truth-header, --no-truth-header"
        raise la.InputError(str(error).replace(*flags)) from None
    # A truth about other nodes is refused before the sampling.
    known._within(PairSpace(job.graph, job.side or "left", Effort(options["workers"])))

    result = job.assess()
    others = {name: la.similarity(result, name, **job.effort) for name in measures or MEASURES}
    deliver([la.evaluate({"z*": result, **others}, known, k=k).reset_index()], output)
    draw(lambda: la.convergence(result, known).plot(), job.plot)
