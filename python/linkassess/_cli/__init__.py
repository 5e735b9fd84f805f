"""The command line: thin calls of the Python interface."""

import warnings
from typing import Any

import click

import linkassess as la
from linkassess._cli.assess import assess
from linkassess._cli.backbone import backbone
from linkassess._cli.evaluate import evaluate
from linkassess._cli.models import compare, generate
from linkassess._cli.randomize import randomize
from linkassess._cli.triangles import clustering, triangles


def _show_warning(message: Warning | str, *_place: Any, **_output: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


class _Commands(click.Group):
    """Reports every mistake of the user's in one line."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (la.LinkAssessError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except click.UsageError as error:
            raise click.UsageError(error.format_message()) from None


@click.group(
    cls=_Commands,
    commands=[assess, backbone, evaluate, randomize, clustering, triangles, generate, compare],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(la.__version__, prog_name="linkassess")
def main() -> None:
    """Find the pairs in a network that share more neighbours than their degrees explain."""
