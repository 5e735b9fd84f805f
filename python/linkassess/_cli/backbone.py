"""`linkassess backbone`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from linkassess._cli.job import Job, job_options
from linkassess._cli.options import running_options
from linkassess._cli.output import check_destination, deliver, draw
from linkassess._files import format_of
from linkassess._formats import TABLE_FORMATS
from linkassess._links.backbone import CORRECTIONS, Criteria
from linkassess._links.null import ALTERNATIVES
from linkassess._log import logger

DEFAULTS = Criteria()


@click.command(context_settings={"show_default": True})
@job_options
@click.option("--alpha", default=DEFAULTS.alpha, help="The greatest adjusted p-value to keep.")
@click.option("--correction", type=click.Choice(CORRECTIONS), default=DEFAULTS.correction)
@click.option("--alternative", type=click.Choice(ALTERNATIVES), default=DEFAULTS.alternative)
@click.option(
    "--max-resamples", default=DEFAULTS.max_resamples, help="For pairs near the threshold."
)
@click.option("--undecided", is_flag=True, help="List the pairs that the samples left undecided.")
@running_options()
def backbone(undecided: bool, output: Path | None, **options: Any) -> None:
    """List the significant pairs of nodes in FILE (- for standard input).

    The output may also be a .graphml file, for Gephi or Cytoscape. --plot draws the significant
    pairs as a matrix.

    \b
    Examples:
      linkassess backbone baskets.csv --layout baskets --seed 1
      linkassess backbone sites.csv --layout matrix --alternative two-sided -o signed.graphml
    """
    criteria = Criteria(**{name: options.pop(name) for name in asdict(DEFAULTS)})
    formats = [*TABLE_FORMATS] if undecided else [*TABLE_FORMATS, ".graphml"]
    check_destination(output, [options["file"], options["labels"]], formats)
    job = Job(output=output, **options)

    result = job.assess()
    if output is not None and format_of(output) == ".graphml":
        result._write_backbone(output, job.names.of(result._space.labels), criteria)
    else:
        table = (result.undecided if undecided else result.backbone)(**asdict(criteria))
        deliver([job.names.apply(table)], output)
    logger.info(result.summary(**asdict(criteria)))
    draw(lambda: result._plot_backbone(job.names.of(result._space.labels), criteria), job.plot)
