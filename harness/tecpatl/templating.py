"""Scripts, wrappers and prompts are template files, in the `templates` folder of their package."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


@cache
def _environment(package: str) -> Environment:
    return Environment(
        loader=PackageLoader(package),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(package: str, template: str, /, **values: object) -> str:
    """Fill a plain-text template. Nothing is escaped, so this is not for HTML."""
    return _environment(package).get_template(template).render(values)


def exports(package: str, template: str, /, **values: object) -> dict[str, Any]:
    """The variables that a template sets at its top level. What it prints is dropped."""
    module = _environment(package).get_template(template).make_module(values)
    return {name: value for name, value in vars(module).items() if not name.startswith("_")}
