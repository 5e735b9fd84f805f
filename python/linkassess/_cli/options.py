"""The options that commands share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import click

import linkassess as la
from linkassess._chains.pilot import METHODS
from linkassess._cli.output import FIGURE_FORMATS
from linkassess._errors import extra
from linkassess._formats import TABLE_FORMATS
from linkassess._log import logger
from linkassess._reading.request import LAYOUT_OPTIONS

Command = TypeVar("Command", bound=Callable[..., Any])

CONNECT_SECONDS = 10


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, option: option(inner), options[::-1], command)


def _column(name: str, meaning: str, metavar: str = "COLUMN") -> Callable[[Any], Any]:
    def parse(_context: object, _option: object, text: str | None) -> str | int | None:
        return int(text) if text and text.isdecimal() else text

    return click.option(name, callback=parse, metavar=metavar, help=meaning)


def _separator(_context: object, _option: object, text: str | None) -> str | None:
    return "\t" if text == r"\t" else text


def reading_options(command: Command) -> Command:
    return together(click.argument("file"), format_options)(command)


def format_options(command: Command) -> Command:
    return together(
        click.option("--bipartite", flag_value=True, default=None, help="FILE has two sides."),
        click.option(
            "--undirected", flag_value=True, default=None, help="It has one set of nodes."
        ),
        click.option(
            "--directed", flag_value=True, default=None, help="Likewise, with directions."
        ),
        click.option(
            "--layout",
            type=click.Choice(list(LAYOUT_OPTIONS)),
            help="How a table in FILE lists its edges.  [default: edges]",
        ),
        _column("--left", "A bipartite graph's side, by name or by position from 0."),
        _column("--right", "Its other side."),
        _column("--source", "In any other graph, one end of the edges."),
        _column("--target", "Their other end."),
        _column("--weight", "A column of weights."),
        click.option("--min-weight", type=float, help="The least weight that makes an edge."),
        click.option("--sep", callback=_separator, help="The separator, if FILE leaves a doubt."),
        click.option("--header/--no-header", default=None, help="Whether row one holds names."),
        click.option(
            "--row-labels/--no-row-labels", default=None, help="Likewise, a matrix's first column."
        ),
        _column("--sheet", "Of a workbook, by name or by position from 0.", "SHEET"),
        click.option("--encoding", default="utf-8", show_default=True, help="Of all input files."),
    )(command)


method_option = click.option(
    "--method",
    type=click.Choice(METHODS),
    default="global",
    show_default=True,
    help="The chain. All give the same distribution.",
)


scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
)


def connect(scheduler: str | None) -> Any:
    """A client until the command ends, if there is a `scheduler`."""
    if scheduler is None:
        return None
    with extra("distributed"):
        from distributed import Client
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise la.ClusterError(f"there is no Dask scheduler at {scheduler}: {error}") from None
    if not client.nthreads():
        logger.warning(f"{scheduler} has no workers yet; waiting for them")
    return click.get_current_context().with_resource(client)


def running_options(*, labels: bool = True) -> Callable[[Command], Command]:
    names = click.option("--labels", metavar="FILE", help="Ids, and the names to show.")
    return together(
        click.option("--seed", type=click.IntRange(min=0), help="Makes the result repeatable."),
        click.option("--workers", type=int, help="Threads to use.  [default: all cores]"),
        *[names] * labels,
        click.option(
            "-o",
            "--output",
            type=Path,
            metavar="FILE",
            help=f"Write to {', '.join(TABLE_FORMATS)}; a graph also to .graphml, .net, .mtx.",
        ),
        click.option(
            "--plot", type=Path, metavar="FILE", help=f"Draw {', '.join(FIGURE_FORMATS)}."
        ),
        click.option("-q", "--quiet", is_flag=True, help="Print no progress and no summary."),
    )
