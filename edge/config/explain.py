"""Turn pydantic's findings into lines that give the key, the value and the remedy."""

import difflib
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

_NO_PENALTY = (
    "Genie has no repeat-penalty and refuses a config that holds one, and its token-penalty block would also "
    'penalise quoting the readings. agri-edge says "Do not repeat yourself." in the prompt and trims repetition '
    "from the answer instead. Remove this key."
)
_SHAPES = {
    "tuple_type": "this is a list of tables. Head each one [[{key}]], with double brackets.",
    "model_type": "this is one table. Head it [{key}], with single brackets.",
    "missing": "missing. Add this key.",
    "union_tag_not_found": 'has no driver. Add one, such as driver = "iio".',
}


def explain(error: ValidationError, model: type[BaseModel]) -> list[str]:
    found = error.errors()
    # pydantic also calls a list too short when its only item is bad.
    return [_line(details, model) for details in found if details["type"] != "too_short" or len(found) == 1]


def suggest(word: object, known: Iterable[str]) -> str:
    choices = list(known)
    typed = str(word).lower().replace("-", "_")
    near = difflib.get_close_matches(typed, choices, n=1) or [each for each in choices if typed.startswith(each)]
    return f'Did you mean "{near[0]}"?' if near else f"Choose from: {', '.join(choices)}."


def _line(details: ErrorDetails, root: type[BaseModel]) -> str:
    key, table = _follow(details["loc"], root)
    kind, value, context = details["type"], details["input"], details.get("ctx", {})
    if key == "alerts.webhook.url":  # its key is in it
        value = {}
    last = str(details["loc"][-1]) if details["loc"] else ""
    if kind == "extra_forbidden":
        return f"{key}{_shown(value)}: {_unknown_key(last, table, root)}"
    if kind == "union_tag_invalid":
        drivers = re.findall("'([^']*)'", context["expected_tags"])
        return f'{key}.driver: no driver "{context["tag"]}". {suggest(context["tag"], drivers)}'
    if kind in _SHAPES:
        return f"{key}: {_SHAPES[kind].format(key=key)}"
    if kind == "literal_error" and (choices := re.findall("'([^']*)'", context["expected"])):
        problem = f"not a known value. {suggest(value, choices)}"
    else:
        problem = str(context.get("error") or details["msg"].replace("Input should", "should")).rstrip(".")
        problem += "" if problem.endswith("?") else "."
    return f"{key}{_shown(value)}: {problem}" if key else problem


def _unknown_key(key: str, table: type[BaseModel], root: type[BaseModel]) -> str:
    if re.search("penal|repeat|repetition", key, re.IGNORECASE):
        return _NO_PENALTY
    if key in root.model_fields and table is not root:
        return "unknown key here. Move it to the top of the file, above the first [section]."
    misspelt = difflib.get_close_matches(key, table.model_fields, cutoff=0.75)
    for section, field in root.model_fields.items():
        models = list(_models(field.annotation))
        if not misspelt and table not in models and any(key in model.model_fields for model in models):
            return f"unknown key here. It belongs in the {section} section."
    return f"unknown key. {suggest(key, table.model_fields)}"


def _shown(value: object) -> str:
    if isinstance(value, dict | BaseModel):
        return ""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return f" = {text if len(text) <= 80 else text[:80] + '…'}"


def _follow(location: tuple[int | str, ...], root: type[BaseModel]) -> tuple[str, type[BaseModel]]:
    """The key as the file spells it, and the table that holds it."""
    key, table, candidates = "", root, [root]
    for step in location:
        if isinstance(step, int):
            key += f"[{step}]"
        elif len(candidates) > 1:  # pydantic names the driver as if it were a key
            candidates = [model for model in candidates if step in get_args(model.model_fields["driver"].annotation)]
        else:
            key += f".{step}" if key else step
            table = candidates[0] if candidates else table
            field = table.model_fields.get(step)
            candidates = list(_models(field.annotation)) if field else candidates
    return key, table


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if arguments := get_args(annotation):
        for argument in arguments:
            yield from _models(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
