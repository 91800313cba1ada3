"""The `blick` command. Each subcommand is the function of its name in the module of its name."""

import io
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from blick.garbage import collect_seldom
from blick_analysis.formats.errors import InputError


class Commands(click.Group):
    """Imports a subcommand only when it is used, so that serving never loads the analysis."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(__path__) if module.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # Click ends quietly when a pager closes.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group(cls=Commands)
@click.version_option(package_name="blick")
def main() -> None:
    """Run and analyse word-learning experiments."""
    collect_seldom()
    # A Windows pipe's code page has no β, and that must not fail a finished command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
