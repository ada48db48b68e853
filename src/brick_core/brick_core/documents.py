"""Reads the YAML and JSON files that people type into pydantic models, or says what is wrong and where."""

import difflib
import json
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from brick_core.errors import InputError

MAX_DOCUMENT_BYTES = 256 * 1024
MAX_PROBLEMS_SHOWN = 5

Model = TypeVar("Model", bound=BaseModel)


class Section(BaseModel):
    """A block of a typed file: frozen, with no stray key."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _name_misspelt_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                near = difflib.get_close_matches(str(key).lower(), cls.model_fields, n=1)
                hint = f"Did you mean '{near[0]}'?" if near else f"Keys here: {', '.join(cls.model_fields)}."
                raise ValueError(f"unknown key '{key}'. {hint}")
        return values


class _Loader(yaml.SafeLoader):
    """YAML without its guesses: a part `0123` is no octal and a bin `no` is no boolean."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if isinstance(event, yaml.AliasEvent) or event.tag:
            problem = "write the plain value: '*' aliases and '!' tags are not read"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
        return super().compose_node(parent, index)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return mapping


for _tag, _pattern in {
    "null": "null|~|",
    "int": "0|-?[1-9][0-9]{0,17}|0x[0-9a-fA-F]{1,8}",
    "float": r"-?[0-9]+\.[0-9]+",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def read_limited(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > max_bytes:
        limit = f"{max_bytes >> 20} MB" if max_bytes >> 20 else f"{max_bytes >> 10} KiB"
        raise InputError(f"{path} is larger than the limit of {limit}.")
    return data


def read_document(path: Path, model: type[Model], max_bytes: int = MAX_DOCUMENT_BYTES) -> Model:
    """Read a `.json` file as JSON and any other as YAML. Validators get the file's folder as context."""
    values = _parse(read_limited(path, max_bytes), path)
    if not isinstance(values, dict):
        raise InputError(f"{path} holds no 'key: value' entries.")
    try:
        return model.model_validate(values, context={"folder": path.absolute().parent})
    except ValidationError as error:
        raise InputError(f"{path}: {describe_problems(error, values)}") from None


def describe_problems(error: ValidationError, values: Any = None) -> str:
    """One line that names each offending key of `values`."""
    problems = []
    for problem in error.errors()[:MAX_PROBLEMS_SHOWN]:
        place, text = _place(problem["loc"], values), problem["msg"].removeprefix("Value error, ")
        match problem["type"], problem["input"]:
            case "missing", _:
                text = "this key is missing"
            case "extra_forbidden", _:
                text = "unknown key"
            case "union_tag_not_found", _:
                text = f"the key {problem['ctx']['discriminator']} is missing"
            case "union_tag_invalid", _:
                text = "{discriminator} is one of {expected_tags}, not {tag!r:.60}".format(**problem["ctx"])
            case kind, str() | int() | float() as given if kind != "value_error":
                text += f", not {given!r:.60}"
        problems.append(f"{place}: {text}" if place else text)
    return "; ".join(problems)


def _place(steps: tuple[int | str, ...], value: Any) -> str:
    """The keys as typed. Pydantic puts a block's `kind` among them."""
    place, entered = "", True
    for step in steps:
        if entered and isinstance(value, dict) and place and value.get("kind") == step:
            entered = False
            continue
        if isinstance(step, str) and step.startswith(("tuple[", "list[")):  # The member of a union.
            continue
        place, entered = place + (f"[{step}]" if isinstance(step, int) else f".{step}"), True
        value = value.get(step) if isinstance(value, dict) else None
    return place.removeprefix(".")


def _parse(data: bytes, path: Path) -> Any:
    try:
        return json.loads(data) if path.suffix.lower() == ".json" else yaml.load(data, _Loader)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = "indent with spaces, not tabs" if r"'\t'" in str(error.problem) else error.problem
        raise InputError(f"{path}{line}: {problem}.") from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError(f"{path} is not plain text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
