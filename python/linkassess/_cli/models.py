"""`linkassess generate` and `linkassess compare`."""

from pathlib import Path
from typing import Any

import click

import linkassess as la
from linkassess._cli.options import connect, format_options, running_options, scheduler_option
from linkassess._cli.output import (
    FIGURE_FORMATS,
    check_apart,
    check_destination,
    deliver,
    deliver_graph,
    draw,
    start_reporting,
)
from linkassess._cli.reading import read
from linkassess._formats import GRAPH_FORMATS
from linkassess._graph import AnyGraph
from linkassess._log import logger
from linkassess._resources import seed_from

# Each model, and the kind of graph that it is fitted to.
MODELS: dict[str, tuple[Any, Any]] = {
    "bter": (la.BTER, "undirected"),
    "chung-lu": (la.ChungLu, "undirected"),
    "kronecker": (la.Kronecker, "undirected"),
    "reciprocal-chung-lu": (la.ReciprocalChungLu, "directed"),
    "bipartite-bter": (la.BipartiteBTER, "bipartite"),
}
IDEAL = ("n_nodes", "mean_degree", "max_degree", "transitivity", "max_clustering", "distribution")
# The options of a model with a FILE and without one, and how many of the latter it needs.
PARAMETERS = {
    "bter": (("calibrate",), IDEAL, 4),
    "kronecker": (("initiator", "noise"), ("scale", "edge_factor", "initiator", "noise"), 1),
    "reciprocal-chung-lu": (("calibrate",), (), 0),
}
ALL_PARAMETERS = {name for fitted, free, _ in PARAMETERS.values() for name in fitted + free}


def _flags(names: Any) -> str:
    return ", ".join(
        "--no-calibrate" if n == "calibrate" else "--" + n.replace("_", "-") for n in names
    )


def _fitted(name: str, graph: AnyGraph, effort: dict[str, Any], **options: Any) -> la.Model[Any]:
    model, kind = MODELS[name]
    if graph._kind != kind and (name, graph._kind) != ("kronecker", "directed"):
        other = next(other for other, (_, fits) in MODELS.items() if fits == graph._kind)
        raise click.UsageError(f"{name} fits {kind} graphs; for this one, use {other}")
    counts_triangles = model in (la.BTER, la.BipartiteBTER)
    fitted: la.Model[Any] = model.fit(graph, **options, **(effort if counts_triangles else {}))
    return fitted


def _model(
    name: str, file: str | None, options: dict[str, Any], effort: dict[str, Any]
) -> tuple[la.Model[Any], AnyGraph | None]:
    """A model, and the graph that it was fitted to, if any."""
    given = {key: value for key in ALL_PARAMETERS if (value := options.pop(key)) is not None}
    fitted, free, n_needed = PARAMETERS.get(name, ((), (), 0))
    if unwanted := sorted(given.keys() - set(fitted if file else free)):
        case = f"{name} {'with' if file else 'without'} a FILE" if name in MODELS else name
        raise click.UsageError(f"{case} takes no {_flags(unwanted)}")
    if name not in MODELS:
        if file or not name.lower().endswith(".json"):
            raise click.UsageError(
                f"MODEL must be one of {', '.join(MODELS)}, or a .json file alone"
            )
        return la.load_model(name), None
    if file:
        graph = read(file, options, default=MODELS[name][1])
        return _fitted(name, graph, effort, **given), graph
    if not free or set(free[:n_needed]) - given.keys():
        other_way = f", or {_flags(free[:n_needed])}" if free else ""
        raise click.UsageError(f"{name} needs a FILE to fit{other_way}")
    if name == "kronecker":
        return la.Kronecker(**given, directed=bool(options["directed"])), None
    return la.BTER.ideal(**given), None


@click.command()
@click.argument("model")
@click.argument("file", required=False)
@click.option("--factor", type=float, help="For a BTER model, this many times its nodes.")
@click.option(
    "--no-calibrate", "calibrate", flag_value=False, default=None, help="Fit as published."
)
@click.option("--n-nodes", type=int, help="For bter without a FILE.")
@click.option("--mean-degree", type=float, help="Likewise.")
@click.option("--max-degree", type=int, help="Likewise.")
@click.option("--transitivity", type=float, help="Likewise.")
@click.option("--max-clustering", type=float, help="Likewise.  [default: 0.9]")
@click.option(
    "--distribution", type=click.Choice(["lognormal", "powerlaw"]), help="Of the degrees."
)
@click.option("--scale", type=int, help="For kronecker without a FILE: 2 to this power of nodes.")
@click.option("--edge-factor", type=float, help="Its draws for each node.  [default: 16]")
@click.option("--initiator", type=float, nargs=4, help="Its four chances.  [default: Graph500's]")
@click.option("--noise", type=float, help="Its noise.  [default: 0]")
@click.option("--shuffle/--no-shuffle", default=None, help="Whether to number nodes at random.")
@click.option("--blocks", type=Path, metavar="FILE", help="For bter, write each node's block.")
@scheduler_option
@format_options
@running_options(labels=False)
def generate(
    model: str,
    file: str | None,
    factor: float | None,
    shuffle: bool | None,
    blocks: Path | None,
    scheduler: str | None,
    seed: int | None,
    workers: int | None,
    output: Path | None,
    plot: Path | None,
    quiet: bool,
    **options: Any,
) -> None:
    """List the edges of a graph from a MODEL, fitted to FILE or made from options.

    MODEL is bter, chung-lu, kronecker, reciprocal-chung-lu, bipartite-bter, or a saved model.
    -o NAME.json saves the model in place of a graph. -o FOLDER, with no ending, writes Parquet
    parts, for a graph of any size. --plot compares the graph with FILE.

    \b
    Examples:
      linkassess generate bter friends.txt --factor 100 -o look-alike.parquet
      linkassess generate bter friends.txt -o model.json
      linkassess generate model.json --seed 1 -o edges.csv
      linkassess generate kronecker --scale 20 --noise 0.1 -o graph500.parquet
      linkassess generate model.json --factor 10000 -o edges/ --scheduler tcp://head:8786
    """
    inputs = [file, model]
    folder = (
        output if output and str(output) != "-" and (output.is_dir() or not output.suffix) else None
    )
    check_destination(None if folder else output, inputs, [*GRAPH_FORMATS, ".json"])
    check_destination(blocks, inputs)
    check_destination(plot, inputs, FIGURE_FORMATS)
    is_saved = output is not None and output.suffix.lower() == ".json"
    if is_saved and (blocks or plot):
        raise click.UsageError("--blocks and --plot need a graph, but -o asks for the model")
    if scheduler and not folder:
        raise click.UsageError("--scheduler needs -o FOLDER, on a disk that the workers share")
    if folder and plot:
        raise click.UsageError("--plot needs a graph in memory, but -o asks for a folder")
    check_apart(blocks=blocks, output=output)
    effort: dict[str, Any] = {"workers": workers, "progress": start_reporting(quiet)}

    client = connect(scheduler)
    chosen, real = _model(model, file, options, effort)
    if factor is not None:
        if not isinstance(chosen, la.BTER | la.BipartiteBTER):
            raise click.UsageError("--factor is for bter and bipartite-bter")
        chosen = chosen.scaled(factor)
    if blocks and not isinstance(chosen, la.BTER):
        raise click.UsageError("--blocks is for bter")
    if output is not None and is_saved:
        return chosen.save(output)

    seed = seed_from(seed)
    if folder:
        parts = la.distributed.generate(
            chosen, folder, client=client, rng=seed, shuffle=shuffle, **effort
        )
        logger.info(f"{parts.n_edges:,} edges in {parts.n_parts:,} parts, seed {seed}")
    else:
        graph = chosen.generate(rng=seed, shuffle=shuffle, **effort)
        logger.info(f"{repr(graph).partition(': ')[2][:-1]}, seed {seed}")
        deliver_graph(graph, output)
    if blocks and isinstance(chosen, la.BTER):
        groups = chosen.blocks(rng=seed, shuffle=shuffle).rename("group")
        deliver([groups.reset_index()], blocks)
    if plot is None:
        return None
    if real is None:
        linked = graph.to_undirected() if isinstance(graph, la.DiGraph) else graph
        return draw(lambda: la.clustering(linked, **effort).plot(), plot)
    return draw(lambda: la.compare(real, {model: graph}, **effort).plot(), plot)


@click.command()
@click.argument("file")
@click.argument("others", nargs=-1)
@click.option(
    "--model", "models", type=click.Choice(list(MODELS)), multiple=True, help="Fit this too."
)
@format_options
@running_options(labels=False)
def compare(
    file: str,
    others: tuple[str, ...],
    models: tuple[str, ...],
    seed: int | None,
    workers: int | None,
    output: Path | None,
    plot: Path | None,
    quiet: bool,
    **reading: Any,
) -> None:
    """Set the graph in FILE beside those in OTHERS, and beside models that are fitted to it.

    With neither, it fits the models for its kind. Reading options are for FILE; OTHERS are lists of
    edges, or other formats, of the same kind. --plot draws the measures in full.

    \b
    Examples:
      linkassess compare friends.txt look-alike.csv --plot alike.png
      linkassess compare friends.txt --model bter --model kronecker --seed 1
    """
    check_destination(output, [file, *others])
    check_destination(plot, [file, *others], FIGURE_FORMATS)
    effort: dict[str, Any] = {"workers": workers, "progress": start_reporting(quiet)}
    real, seed = read(file, reading, default="undirected"), seed_from(seed)
    kind = {real._kind: True, "encoding": reading["encoding"]}
    graphs = {other: read(other, kind) for other in others}
    fitting = [name for name, (_, fits) in MODELS.items() if fits == real._kind]
    for name in models or ([] if others else fitting):
        try:
            graphs[name] = _fitted(name, real, effort).generate(rng=seed, **effort)
        except la.InputError as error:
            if models:
                raise
            logger.warning(f"{name} is left out: {error}")
    logger.info(f"seed {seed}")
    table = la.compare(real, graphs, rng=seed, **effort)
    deliver([table.reset_index()], output)
    draw(table.plot, plot)
