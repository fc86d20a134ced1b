"""The command line. Each command is a thin layer over the function of the same name."""

import importlib
import pkgutil
from typing import Annotated

import typer

from eluder.spec import VERSION

from .frame import app

for _module in pkgutil.iter_modules(__path__):  # importing a command's module registers it
    importlib.import_module(f"{__name__}.{_module.name}")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"eluder {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Exact eluder dimensions, worst-case environments and verified learners.

    Start with: eluder demo. Exit codes: 0 answered, 1 refuted, 2 bad input, 3 undecided.
    """


def main() -> None:
    app(prog_name="eluder")
