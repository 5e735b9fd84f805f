"""The command line: thin calls of the Python interface."""

import warnings
from importlib import import_module
from typing import Any

import click

import linkassess as la

# The module of each command, which loads only when it is called, and its line in the help.
COMMANDS = {
    "assess": ("assess", "Rank pairs of nodes by the neighbours that they share."),
    "backbone": ("backbone", "List the significant pairs."),
    "evaluate": ("evaluate", "Judge rankings by how well they find known pairs."),
    "randomize": ("randomize", "Draw random graphs with the same degrees."),
    "clustering": ("triangles", "Measure clustering, exactly or from a sample."),
    "triangles": ("triangles", "Count directed triangles by their type."),
    "generate": ("models", "Draw a graph from BTER, Chung-Lu or Kronecker."),
    "compare": ("models", "Set a graph beside others, or beside its models."),
}


def _show_warning(message: Warning | str, *_place: Any, **_output: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


class _Commands(click.Group):
    """Reports every mistake of the user's in one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"{__name__}.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (la.LinkAssessError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("the memory has run out") from None
        except click.UsageError as error:
            raise click.UsageError(error.format_message()) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(la.__version__, prog_name="linkassess")
def main() -> None:
    """Find the pairs in a network that share more neighbours than their degrees explain.

    \b
    Example:
      linkassess assess ratings.csv --left movieId --right userId --top 20
    """
