"""Read a YAML file that a person wrote."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from tecpatl.errors import InputError
from tecpatl.tasks.files import field_error, read_text


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(read_text(path).replace("\N{NO-BREAK SPACE}", " "), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise field_error(path, f"line {line}", f"not valid YAML: {error.problem}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from error


class _Loader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, which would hide a second `budget_usd`."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                problem = f"the key {key.value} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)
