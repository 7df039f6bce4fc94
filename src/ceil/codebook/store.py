"""A model's folder: JSON and safetensors, as the declared fields give them.

docs/architecture.md has the format, and migrations.py reads the earlier ones.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError
from safetensors.numpy import load, save

from ceil import __version__
from ceil.base.errors import CeilError, check_format
from ceil.base.files import whole_file
from ceil.base.runtime import Arrays
from ceil.codebook.encoder import Encoder
from ceil.codebook.migrations import migrated
from ceil.codebook.model import Group, Model, Step
from ceil.codebook.options import Options
from ceil.codebook.state import Codebook
from ceil.io.moves import make_whole, replacing
from ceil.text.cleaning import Cleaner

FORMAT = 3
MODEL, GROUPS = "model.json", "groups.json"
_ARRAY = "$array"


@dataclass(frozen=True)
class _Stored:
    """What `model.json` holds."""

    __pydantic_config__ = ConfigDict(arbitrary_types_allowed=True)

    parameters: dict[str, Any]
    model: Codebook
    steps: list[Step]
    index: list[int] | None
    #: For one of several groups, its rows among all.
    rows: np.ndarray | None


def save_model(folder: Path, model: Model) -> None:
    """Each of several groups has a folder of its own, numbered from 0."""
    make_whole(folder)
    parameters, is_grouped = dict(model.parameters), model.column is not None
    if (folder / (MODEL if is_grouped else GROUPS)).exists():
        raise CeilError(
            f"{folder} holds a model {'without' if is_grouped else 'with'} groups. "
            "Save this one in another folder."
        )
    if not is_grouped:
        _save(folder, _Stored(parameters, model.codebook, list(model.steps), model.index, None))
        return
    about: dict[str, Any] = {"column": model.column, "rows": model.n_rows, "index": model.index}
    about["groups"] = [
        {"name": n, "clusters": own.numbers.tolist()} for n, own in model.groups.items()
    ]
    with replacing(folder, [GROUPS, f"[0-9]*/{MODEL}", "[0-9]*/arrays-*.safetensors"]) as draft:
        for number, group in enumerate(model.groups.values()):
            _save(draft / str(number), _Stored(parameters, group.codebook, [], None, group.rows))
        _write(draft / GROUPS, about | {"non_answers": list(model.non_answer_rows)})


def load_model(folder: Path, encoder: Any = None) -> Model:
    """`encoder` is the pretrained encoder's new folder, or the user's object with `encode`."""
    for own in (folder.resolve().parent, folder):  # The first may be a results folder.
        make_whole(own)
    if not (folder / GROUPS).is_file():
        stored = _load(folder, encoder)
        more = {"parameters": stored.parameters, "index": stored.index, "steps": stored.steps}
        return Model.of(stored.model, **more)
    groups, n_rows = {}, 0
    with _reading(folder / GROUPS) as about:
        for number, entry in enumerate(about["groups"]):
            stored = _load(folder / str(number), encoder)
            # Format 1 did not keep the rows' positions, so there the groups follow one another.
            following = n_rows + np.arange(len(stored.model.seen.rows))
            rows = following if stored.rows is None else stored.rows
            groups[entry["name"]] = Group(stored.model, np.array(entry["clusters"], np.int64), rows)
            n_rows += len(rows)
        n_rows, unanswered = about.get("rows", n_rows), about.get("non_answers", [])
        return Model(
            groups, n_rows, about["column"], unanswered, stored.parameters, about.get("index")
        )


def _save(folder: Path, stored: _Stored) -> None:
    """The arrays' file is named by its content, so replacing `model.json` switches all at once."""
    earlier, arrays = None, dict[str, np.ndarray]()
    if (folder / MODEL).exists():
        with _reading(folder / MODEL) as about:
            earlier = folder / Path(about["arrays"]).name
    about = _plain(stored, arrays, {})
    with whole_file(path := folder / _file_name(content := save(arrays))) as draft:
        draft.write_bytes(content)
    _write(folder / MODEL, {"arrays": path.name} | about)
    if earlier and earlier != path:
        earlier.unlink(missing_ok=True)


def _plain(value: Any, arrays: Arrays, keys: dict[int, str]) -> Any:
    """As JSON holds it. Arrays go into `arrays` under their hashes, so the steps share theirs."""
    if isinstance(value, np.ndarray):
        if id(value) not in keys:
            array = np.asarray(value, order="C")
            digest = hashlib.sha256(f"{array.dtype}{array.shape}".encode() + array.tobytes())
            arrays[keys.setdefault(id(value), digest.hexdigest()[:16])] = array
        return {_ARRAY: keys[id(value)]}
    if isinstance(value, Cleaner):
        return value.to_dict()
    if is_dataclass(value):
        own: Any = replace(value, own=None) if isinstance(value, Encoder) else value
        value = {field.name: getattr(own, field.name) for field in fields(own) if field.compare}
    if isinstance(value, dict):
        return {str(key): _plain(each, arrays, keys) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, arrays, keys) for each in value]
    return value.item() if isinstance(value, np.generic) else value


def _load(folder: Path, encoder: Any) -> _Stored:
    if not (folder / MODEL).is_file():
        inner = folder / "model"
        hint = f"Did you mean {inner}?" if inner.is_dir() else "Name a folder that ceil saved."
        raise CeilError(f"{folder} holds no {MODEL}. {hint}")
    with _reading(folder / MODEL) as about:
        arrays = _read_arrays(folder / Path(about["arrays"]).name)
        about = (
            _with_arrays(about, arrays) if about["format"] == FORMAT else migrated(about, arrays)
        )
        for entry in [about["model"], *(step["before"] for step in about["steps"])]:
            entry["cleaner"] = entry["cleaner"] and Cleaner.from_dict(entry["cleaner"])
        stored = _adapter().validate_python(about)
        if unknown := sorted(stored.parameters.keys() - vars(Options()).keys()):
            raise ValueError(f"it has the unknown parameter {unknown[0]!r}")
        steps = [Step(step.kind, _opened(step.before, encoder)) for step in stored.steps]
        return replace(stored, model=_opened(stored.model, encoder), steps=steps)


@cache
def _adapter() -> TypeAdapter[_Stored]:
    return TypeAdapter(_Stored)


def _with_arrays(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, list):
        return [_with_arrays(each, arrays) for each in value]
    if not isinstance(value, dict):
        return value
    if isinstance(key := value.get(_ARRAY), str):
        return arrays[key]
    return {key: _with_arrays(each, arrays) for key, each in value.items()}


def _opened(codebook: Codebook, given: Any) -> Codebook:
    """Checked for what an edit by hand is likely to break, and with the `given` encoder."""
    n_ids, themes = len(codebook.reach["centroids"]), range(len(codebook.theme_names))
    if len(codebook.clusters) != n_ids:
        raise ValueError(f"it describes {len(codebook.clusters)} of its {n_ids} clusters")
    is_named = len(codebook.subcluster_names) == len(codebook.tree["parents"])
    if not (is_named and all(each.theme in themes for each in codebook.clusters)):
        raise ValueError("it lacks a name for each theme and subcluster")
    encoder = replace(codebook.encoder, own=None, kept={})
    if bridge := encoder.bridge:  # A stored file must not choose what code runs.
        spec = replace(bridge.spec, trust_remote_code=False)
        encoder = replace(encoder, bridge=replace(bridge, spec=spec))
    return replace(codebook, encoder=encoder if given is None else _moved(encoder, given))


def _moved(encoder: Encoder, given: Any) -> Encoder:
    if isinstance(given, str) and encoder.spec:
        return replace(encoder, spec=replace(encoder.spec, model=given))
    if isinstance(given, str) or encoder.weights:
        own = "your own vectors or encoder" if isinstance(given, str) else "a tuned encoder"
        raise CeilError(f"This model was fitted on {own}, so that `model` cannot take its place.")
    return replace(encoder, spec=None, own=given)


def _read_arrays(path: Path) -> Arrays:
    content = path.read_bytes() if path.is_file() else b""
    if _file_name(content) != path.name:
        raise CeilError(f"{path} is missing or damaged. Copy the whole model folder again.")
    return load(content)


@contextmanager
def _reading(path: Path) -> Iterator[dict[str, Any]]:
    """A JSON file's content. Whatever the block misses in it counts as damage."""
    try:
        about = json.loads(path.read_bytes())
        check_format(path, about["format"], FORMAT)
        yield about
    except CeilError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, UnboundLocalError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise CeilError(
            f"{path} is damaged, or not ceil's ({fault}). Copy the whole model folder again."
        ) from error


def _write(path: Path, about: dict[str, Any]) -> None:
    about = {"format": FORMAT, "ceil": __version__, **about}
    with whole_file(path) as draft:
        draft.write_text(json.dumps(about, indent=1, ensure_ascii=False, default=str), "utf-8")


def _file_name(arrays: bytes) -> str:
    return f"arrays-{hashlib.sha256(arrays).hexdigest()[:16]}.safetensors"
