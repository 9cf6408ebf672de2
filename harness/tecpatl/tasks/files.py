"""Read the files that people write, and name the file and field when one is wrong."""

import json
from decimal import Decimal
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from referencing import Registry, Resource

from tecpatl.errors import InputError


class _Fraction(Decimal):
    """As a float, 2.0 would pass the schema for an integer."""

    __repr__ = Decimal.__str__


def read_text(path: Path) -> str:
    """UTF-8 text, without its byte-order mark, with any line ending read as a newline."""
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"{path}: line {line} is not UTF-8. Save the file as UTF-8.") from error


def field_error(path: Path, field: str, problem: str) -> InputError:
    return InputError(f"{path}: {field}: {problem}")


def read_document(path: Path, schema: str) -> dict[str, Any]:
    """A JSON file that meets `schemas/SCHEMA.schema.json`."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        keys = [key for key, _ in pairs]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise field_error(path, repeated[0], "this key is given twice")
        return dict(pairs)

    try:
        document: dict[str, Any] = json.loads(
            read_text(path), object_pairs_hook=without_repeats, parse_float=_Fraction
        )
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise field_error(path, where, f"not valid JSON: {error.msg}") from error
    version = document.get("schema_version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > 1:
        raise field_error(path, "schema_version", f"{version} needs a newer Tecpatl")
    if schema == "task" and isinstance(document, dict) and "suite" in document:
        schema = "imported"
    if schema == "task" and isinstance(document, dict) and "reference_only" in document:
        schema = "reference-only"
    if fault := best_match(_validator(schema).iter_errors(document)):
        raise field_error(path, fault.json_path.removeprefix("$")[1:] or "top level", fault.message)
    return document


@cache
def _validator(schema: str) -> Draft202012Validator:
    others = Registry().with_resources(
        (name, Resource.from_contents(_schema(name))) for name in ("task", "history")
    )
    return Draft202012Validator(_schema(schema), registry=others)


@cache
def _schema(name: str) -> Any:
    return json.loads((files("tecpatl.tasks") / "schemas" / f"{name}.schema.json").read_bytes())
