"""From nested mappings, as YAML and users give them, to checked dataclasses."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from difflib import get_close_matches
from functools import cache
from types import NoneType
from typing import Any, TypeVar, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from ceil.base.errors import CeilError
from ceil.base.own import OWN_KEYS
from ceil.base.settings import VOCABULARY_LOSSES, Settings, check_template

Parsed = TypeVar("Parsed")


def parse_settings(*layers: Mapping[str, Any], where: str = "") -> Settings:
    """The defaults, overridden by each layer in turn. `where` starts the keys in errors."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for section, values in layer.items():
            merged[section] = _laid_over(section, merged.get(section, {}), values)
    settings = parse(Settings, merged, where)
    try:
        check_template(settings.encoder.template)
    except CeilError as error:
        raise CeilError(f"{where}encoder.template: {error}") from None
    for name in ("sccl", "cdcc"):
        if (
            views := getattr(settings, name).views
        ) != "dropout" and settings.encoder.depth != "all":
            raise CeilError(
                f"{where}{name}.views: {views!r} changes the texts, so no cached states can serve. "
                "Choose 'dropout', or set encoder.depth to 'all'."
            )
    if settings.encoder.vector != "residual" and settings.encoder.depth == "stream":
        raise CeilError(
            f"{where}encoder.vector: {settings.encoder.vector!r} takes the mean of all tokens, "
            "which the stream cannot tune. Choose 'residual', or set encoder.depth to 'top' or "
            "'all'."
        )
    if settings.encoder.int8 is True and settings.encoder.depth == "all":
        raise CeilError(
            f"{where}encoder.int8: it is for frozen layers, and encoder.depth 'all' leaves none. "
            "Set it to false, or choose another depth."
        )
    if settings.classify.backend == "openprompt":
        for key, needed in {"head": "prompt", "loss": "classes"}.items():
            if (given := getattr(settings.classify, key)) in {"mlp", *VOCABULARY_LOSSES}:
                raise CeilError(
                    f"{where}classify.{key}: OpenPrompt's verbalizer has no {given!r} {key}. "
                    f"Choose {needed!r}, or set classify.backend to 'native'."
                )
    return settings


def _laid_over(section: str, earlier: Any, values: Any) -> Any:
    """A layer may change one of a function's parameters. Another function starts with none."""
    if not isinstance(values, Mapping) or not isinstance(earlier, Mapping):
        return values
    merged = {**earlier, **values}
    if key := OWN_KEYS.get(section):
        same = earlier.get(key, merged.get(key)) == merged.get(key)
        layers: Any = [earlier.get("parameters", {}) if same else {}, values.get("parameters", {})]
        if all(isinstance(layer, Mapping) for layer in layers):
            merged["parameters"] = {**layers[0], **layers[1]}
    return merged


def parse(kind: type[Parsed], values: Mapping[str, Any], where: str = "") -> Parsed:
    """A dataclass from a mapping. Numbers may be strings, as YAML leaves `1e-5`."""
    hashable: Any = kind
    try:
        parsed: Parsed = _adapter(hashable).validate_python(_known(kind, values, where))
    except ValidationError as errors:
        error = errors.errors()[0]
        key = ".".join(str(part) for part in error["loc"] if "[" not in str(part))
        given = "" if error["type"] == "missing" else f", not {error['input']!r}"
        raise CeilError(f"{where}{key}: {error['msg']}{given}.") from None
    return parsed


def check_choice(key: str, value: str, choices: Iterable[str], kind: str) -> None:
    choices = list(choices)
    if value not in choices:
        close = get_close_matches(str(value), choices, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise CeilError(
            f"{key}: unknown {kind} {value!r}.{hint} Choose from: {', '.join(choices)}."
        )


def check_distinct(key: str, items: list[Any]) -> None:
    if len(set(items)) < len(items):
        raise CeilError(f"{key}: {items} names something twice. Name each once.")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _known(kind: Any, values: Any, where: str) -> Any:
    """`values`, once every key in it is known to be a field of its dataclass."""
    if not isinstance(values, Mapping):
        # `--config` leaves every scalar a string.
        empty = isinstance(values, str) and values in {"null", "None", ""}
        return None if empty and NoneType in get_args(kind) else values
    if get_origin(kind) is dict:
        inner = get_args(kind)[1]
        return {key: _known(inner, value, f"{where}{key}.") for key, value in values.items()}
    if not is_dataclass(kind):
        return values
    kinds = {field.name: field.type for field in fields(kind)}
    for key in values:
        check_choice(f"{where}{key}", key, kinds, "key")
    return {key: _known(kinds[key], value, f"{where}{key}.") for key, value in values.items()}
