"""A model's folder: JSON and safetensors. docs/python.md gives the format."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors.numpy import load, save

from ceil import __version__
from ceil.base.errors import CeilError, check_format
from ceil.base.files import whole_file
from ceil.base.own import OWN_KEYS
from ceil.base.runtime import Arrays
from ceil.cluster.methods import METHODS
from ceil.codebook.encoder import Encoder
from ceil.codebook.groups import Group, GroupedCodebook
from ceil.codebook.state import Codebook, Levels
from ceil.encoding.bridge import Bridge
from ceil.encoding.spec import EncodingSpec
from ceil.io.moves import make_whole, replacing
from ceil.naming import Description
from ceil.text.cleaning import Cleaner

FORMAT = 2
MODEL, GROUPS = "model.json", "groups.json"
_ASSIGNERS = {method.assigner for method in METHODS.values()}
_ENCODER = ("vector", "normalize", "width", "fingerprint", "iteration")

#: The estimator's, as `get_params` gives them.
Parameters = dict[str, Any]


@dataclass(frozen=True)
class Stored:
    """A fitted model without the estimator, whose import would double `ceil apply`'s time."""

    codebook: Codebook | GroupedCodebook
    parameters: Parameters
    #: The rows' pandas index, where it is of whole numbers. Another kind may be names or addresses.
    index: list[int] | None = None

    def save(self, folder: Path) -> None:
        save_model(folder, self.codebook, self.parameters, self.index)


def save_model(
    folder: Path,
    codebook: Codebook | GroupedCodebook,
    parameters: Parameters,
    index: list[int] | None = None,
) -> None:
    """Each of a grouped model's codebooks has a folder of its own, numbered from 0."""
    make_whole(folder)
    grouped = isinstance(codebook, GroupedCodebook)
    if (folder / (MODEL if grouped else GROUPS)).exists():
        raise CeilError(
            f"{folder} holds a model {'without' if grouped else 'with'} groups. "
            "Save this one in another folder."
        )
    if isinstance(codebook, Codebook):
        _save_codebook(folder, codebook, parameters, index=index)
        return
    groups = [{"name": name, "clusters": own.numbers} for name, own in codebook.groups.items()]
    about = {"column": codebook.column, "rows": codebook.n_rows, "groups": groups}
    with replacing(folder, [GROUPS, f"[0-9]*/{MODEL}", "[0-9]*/arrays-*.safetensors"]) as draft:
        for number, group in enumerate(codebook.groups.values()):
            seen = group.codebook.seen | {"positions": group.rows}
            _save_codebook(draft / str(number), replace(group.codebook, seen=seen), parameters)
        _write(draft / GROUPS, about | {"non_answers": codebook.non_answer_rows, "index": index})


def load_model(folder: Path, encoder: Any = None) -> tuple[Codebook | GroupedCodebook, Parameters]:
    """`encoder` is the pretrained encoder's new folder, or the user's object with `encode`."""
    for own in (folder.resolve().parent, folder):  # The first may be a results folder.
        make_whole(own)
    if not (folder / GROUPS).is_file():
        return load_codebook(folder, encoder)
    groups, n_rows = {}, 0
    with _reading(folder / GROUPS) as about:
        for number, entry in enumerate(about["groups"]):
            codebook, parameters = load_codebook(folder / str(number), encoder)
            # Format 1 did not keep the rows' positions, so there the groups follow one another.
            n_own = len(codebook.seen["rows"])
            rows = codebook.seen.get("positions", n_rows + np.arange(n_own))
            groups[entry["name"]] = Group(codebook, np.array(entry["clusters"], np.int64), rows)
            n_rows += n_own
        n_rows, non_answers = about.get("rows", n_rows), about.get("non_answers", [])
        return GroupedCodebook(about["column"], groups, n_rows, non_answers), parameters


class _Untrusted(str):
    """An import path that a stored model chose. As part of the value, the mark outlives a clone."""


def distrusted(settings: Mapping[str, Mapping[str, Any]]) -> dict[str, Mapping[str, Any]]:
    """The same sections, with their import paths marked for `check_trusted`."""
    marked = dict(settings)
    for stage, key in OWN_KEYS.items():
        section = settings.get(stage)
        # Wider than `is_import_path`, whose letters are not quite the validator's.
        if isinstance(section, Mapping) and re.search("[.:]", str(section.get(key))):
            marked[stage] = {**section, key: _Untrusted(section[key])}
    return marked


def check_trusted(settings: Mapping[str, Mapping[str, Any]]) -> None:
    for stage, key in OWN_KEYS.items():
        if isinstance(path := settings.get(stage, {}).get(key), _Untrusted):
            raise CeilError(
                f"The saved model's {stage}.{key} names the code {path}, which a new fit may run. "
                "If you trust it, load the model with trust_remote_code=True. Otherwise give the "
                "model other `settings`."
            )


def load_index(folder: Path) -> pd.Index | None:
    with _reading(folder / (GROUPS if (folder / GROUPS).is_file() else MODEL)) as about:
        return pd.Index(about["index"]) if about.get("index") else None


def load_codebook(folder: Path, encoder: Any = None) -> tuple[Codebook, Parameters]:
    if not (folder / MODEL).is_file():
        inner = folder / "model"
        hint = f"Did you mean {inner}?" if inner.is_dir() else "Name a folder that ceil saved."
        raise CeilError(f"{folder} holds no {MODEL}. {hint}")
    with _reading(folder / MODEL) as about:
        model, arrays = about["model"], _read_arrays(folder / Path(about["arrays"]).name)
        _check_entries(model, arrays)
        if about["format"] == 1:
            _upgrade_first_format(model, arrays)
        arrays["seen"].setdefault("non_answer", np.zeros_like(arrays["seen"]["outlier"]))
        spec = model["spec"] and EncodingSpec(**model["spec"])
        # A stored file must not choose what is imported.
        if model["assigner"] not in _ASSIGNERS:
            raise ValueError(f"unknown assigner {model['assigner']!r}")
        source = Encoder(spec, weights=arrays["weights"], **{key: model[key] for key in _ENCODER})
        if model.get("bridge"):
            second = replace(EncodingSpec(**model["bridge"]), trust_remote_code=False)
            source = replace(source, bridge=Bridge(second, arrays["bridge"]))
        described = zip(model["names"], model["keywords"], model["typical"], strict=True)
        codebook = Codebook(
            model["method"],
            model["assigner"],
            _moved(source, encoder),
            [Description(*each) for each in described],
            model["history"],
            arrays["state"],
            arrays["reach"],
            arrays["seen"],
            _levels(model, arrays["tree"]) if "tree" in arrays else None,
            arrays.get("second", {}),
            model["cleaner"] and Cleaner.from_dict(model["cleaner"]),
            model["flags_non_answers"],
            model.get("new", []),
            model.get("knows_non_answers", not model["flags_non_answers"]),
        )
        return codebook, about["parameters"]


def _check_entries(model: dict[str, Any], arrays: dict[str, Arrays]) -> None:
    """What an edit by hand is likely to break."""
    n_clusters = len(arrays["reach"]["centroids"])
    for key in ("names", "keywords", "typical"):
        if len(model[key]) != n_clusters:
            raise ValueError(f"{key!r} has {len(model[key])} entries for {n_clusters} clusters")
    for key in ("names", "theme_names", "subcluster_names"):
        if not all(isinstance(name, str) for name in model.get(key) or ()):
            raise ValueError(f"an entry of {key!r} is not text")


def _upgrade_first_format(model: dict[str, Any], arrays: dict[str, Arrays]) -> None:
    if model["method"] not in METHODS:
        raise ValueError(f"unknown method {model['method']!r}")
    model["assigner"] = METHODS[model["method"]].assigner
    model["width"] = arrays["reach"]["centroids"].shape[1]
    model["spec"]["plain_mean"] = True
    model |= {"cleaner": None, "flags_non_answers": False}
    seen = np.ones(len(arrays["seen"]["hashes"]), bool)
    arrays["seen"] |= {
        "outlier": ~seen,
        "fitted": seen,
        **dict.fromkeys(("subclusters", "second"), np.full(len(seen), -1)),
    }


def _levels(model: dict[str, Any], tree: Arrays) -> Levels:
    levels = Levels(tree.pop("themes"), model["theme_names"], model["subcluster_names"], tree)
    named = levels.themes.max() < len(levels.theme_names)
    if not named or len(levels.subcluster_names) != len(tree["parents"]):
        raise ValueError("it lacks a name for each theme and subcluster")
    return levels


def _moved(encoder: Encoder, given: Any) -> Encoder:
    if given is None:
        return encoder
    if isinstance(given, str) and encoder.spec:
        return replace(encoder, spec=replace(encoder.spec, model=given))
    if isinstance(given, str) or encoder.weights:
        own = "your own vectors or encoder" if isinstance(given, str) else "a tuned encoder"
        raise CeilError(f"This model was fitted on {own}, so that `model` cannot take its place.")
    return replace(encoder, spec=None, own=given)


def _save_codebook(folder: Path, codebook: Codebook, parameters: Parameters, **more: Any) -> None:
    """The arrays' file is named by its content, so replacing `model.json` switches all at once."""
    earlier, encoder = None, codebook.encoder
    if (folder / MODEL).exists():
        with _reading(folder / MODEL) as about:
            earlier = folder / Path(about["arrays"]).name
    parts = {name: getattr(codebook, name) for name in ("state", "reach", "seen", "second")}
    if levels := codebook.levels:
        parts["tree"] = levels.arrays | {"themes": levels.themes}
    if encoder.bridge:
        parts["bridge"] = encoder.bridge.arrays
    arrays = save(
        {
            f"{part}/{name}": np.asarray(array, order="C")
            for part, own in (parts | {"weights": encoder.weights}).items()
            for name, array in own.items()
        }
    )
    model = {
        "method": codebook.method,
        "assigner": codebook.assigner,
        "spec": encoder.spec and asdict(encoder.spec),
        "bridge": encoder.bridge and asdict(encoder.bridge.spec),
        **{key: getattr(encoder, key) for key in _ENCODER},
        "names": [each.name for each in codebook.clusters],
        "keywords": [each.keywords for each in codebook.clusters],
        "typical": [each.typical for each in codebook.clusters],
        "theme_names": levels and levels.theme_names,
        "subcluster_names": levels and levels.subcluster_names,
        "cleaner": codebook.cleaner and codebook.cleaner.to_dict(),
        "flags_non_answers": codebook.flags_non_answers,
        "knows_non_answers": codebook.knows_non_answers,
        "history": codebook.history,
        "new": codebook.new,
    }
    with whole_file(path := folder / _file_name(arrays)) as draft:
        draft.write_bytes(arrays)
    _write(folder / MODEL, {"arrays": path.name, "parameters": parameters, "model": model} | more)
    if earlier and earlier != path:
        earlier.unlink(missing_ok=True)


def _read_arrays(path: Path) -> dict[str, Arrays]:
    stored = path.read_bytes() if path.is_file() else b""
    if _file_name(stored) != path.name:
        raise CeilError(f"{path} is missing or damaged. Copy the whole model folder again.")
    parts: dict[str, Arrays] = {"weights": {}}
    for key, array in load(stored).items():
        part, _, name = key.partition("/")
        parts.setdefault(part, {})[name] = array
    return parts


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
        raise CeilError(
            f"{path} is damaged, or not ceil's ({fault}). Copy the whole model folder again."
        ) from error


def _write(path: Path, about: dict[str, Any]) -> None:
    about = {"format": FORMAT, "ceil": __version__, **about}
    with whole_file(path) as draft:
        draft.write_text(json.dumps(about, indent=1, ensure_ascii=False, default=_plain), "utf-8")


def _file_name(arrays: bytes) -> str:
    return f"arrays-{hashlib.sha256(arrays).hexdigest()[:16]}.safetensors"


def _plain(value: object) -> object:
    """What JSON does not know: NumPy's numbers and arrays, and paths."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
