"""A model's folder: `model.json` and one safetensors file. docs/python.md gives the format."""

import hashlib
import json
from dataclasses import asdict, dataclass, fields
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from ceil.encoding.spec import EncodingSpec
from ceil.errors import CeilError, check_format
from ceil.io.files import whole_file
from ceil.model import Fitted

FORMAT = 1
_ARRAYS = ("weights", "state", "reach", "seen")


def save_model(folder: Path, fitted: Fitted, parameters: dict[str, Any]) -> None:
    """The arrays' file is named by its content, so replacing `model.json` switches all at once."""
    index = folder / "model.json"
    earlier = _read_index(folder)["arrays"] if index.exists() else None
    arrays = save(
        {
            f"{group}/{name}": np.asarray(array, order="C")
            for group in _ARRAYS
            for name, array in getattr(fitted, group).items()
        }
    )
    plain = {f.name: getattr(fitted, f.name) for f in fields(fitted) if f.name not in _ARRAYS}
    about = {
        "format": FORMAT,
        "ceil": version("ceil"),
        "arrays": _file_name(arrays),
        "parameters": parameters,
        "model": plain | {"spec": asdict(fitted.spec)},
    }
    with whole_file(folder / _file_name(arrays)) as draft:
        draft.write_bytes(arrays)
    with whole_file(index) as draft:
        draft.write_text(json.dumps(about, indent=1, ensure_ascii=False, default=_plain), "utf-8")
    if earlier and earlier != about["arrays"]:
        (folder / earlier).unlink(missing_ok=True)


def load_model(folder: Path) -> tuple[Fitted, dict[str, Any]]:
    """The model, and the estimator's parameters."""
    about = _read_index(folder)
    path = folder / about["arrays"]
    stored = path.read_bytes() if path.is_file() else b""
    if _file_name(stored) != path.name:
        raise CeilError(f"{path} is missing or damaged. Copy the whole model folder again.")
    groups: dict[str, Any] = {group: {} for group in _ARRAYS}
    for key, array in load(stored).items():
        group, _, name = key.partition("/")
        groups[group][name] = array
    try:
        plain = about["model"] | {"spec": EncodingSpec(**about["model"]["spec"])}
        return Fitted(**plain, **groups), about["parameters"]
    except (KeyError, TypeError) as error:
        raise CeilError(f"{folder}/model.json is damaged ({error}). Copy it again.") from error


def _read_index(folder: Path) -> dict[str, Any]:
    index = folder / "model.json"
    if not index.is_file():
        if (folder / INDEX).is_file():
            raise CeilError(
                f"{folder} holds a model for each group. Use it with `ceil predict`, or name one "
                f"group's, such as {folder / '0'}; {INDEX} lists them in order."
            )
        inner = folder / "model"
        hint = f"Did you mean {inner}?" if inner.is_dir() else "Name a folder that ceil saved."
        raise CeilError(f"{folder} holds no model.json. {hint}")
    try:
        about: dict[str, Any] = json.loads(index.read_bytes())
        if about["format"] <= FORMAT:
            about["arrays"] = Path(about["arrays"]).name
    except (ValueError, KeyError, TypeError) as error:
        raise CeilError(f"{index} is damaged, or not ceil's. Name another folder.") from error
    check_format(index, about["format"], FORMAT)
    return about


def _file_name(arrays: bytes) -> str:
    return f"arrays-{hashlib.sha256(arrays).hexdigest()[:16]}.safetensors"


def _plain(value: object) -> object:
    """Parameters that JSON does not know: NumPy's numbers, and paths."""
    return value.item() if isinstance(value, np.generic) else str(value)


INDEX = "groups.json"


@dataclass(frozen=True)
class GroupIndex:
    #: The column that names each row's group.
    column: str
    #: For each group, the numbers of its model's clusters among all. Group i's model is in `i/`.
    clusters: dict[str, list[int]]

    def save(self, folder: Path) -> None:
        groups = [{"name": name, "clusters": numbers} for name, numbers in self.clusters.items()]
        about = {"format": FORMAT, "column": self.column, "groups": groups}
        with whole_file(folder / INDEX) as draft:
            draft.write_text(json.dumps(about, ensure_ascii=False), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "GroupIndex":
        path = folder / INDEX
        try:
            about = json.loads(path.read_bytes())
            check_format(path, about["format"], FORMAT)
            groups = {each["name"]: list(map(int, each["clusters"])) for each in about["groups"]}
            return cls(about["column"], groups)
        except CeilError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise CeilError(f"{path} is damaged. Copy the whole model folder again.") from error
