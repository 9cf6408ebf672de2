"""`tecpatl tt`. Each public module here defines one `command`."""

import pkgutil
from importlib import import_module

import click


@click.group()
def command() -> None:
    """Take a design to Tiny Tapeout: check, emit, push, pull. Nothing here submits to a shuttle."""


for _module in pkgutil.iter_modules(__path__):
    if not _module.name.startswith("_"):
        command.add_command(import_module(f"{__name__}.{_module.name}").command, _module.name)
