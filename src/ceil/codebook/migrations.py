"""Earlier formats of `model.json` and its arrays, as today's has them."""

from collections import defaultdict
from typing import Any

import numpy as np

from ceil.base.runtime import Arrays
from ceil.cluster.methods import METHODS
from ceil.codebook.state import OUTLIER_CONFIDENCE

#: Settings that a stored model may hold, and that no longer exist.
_RETIRED = {"graph": ("stability",)}
_ENCODER = ("spec", "vector", "normalize", "width", "fingerprint", "iteration")
_PLACEMENT = ("labels", "subclusters", "second", "confidence", "outlier", "non_answer")


def migrated(about: dict[str, Any], arrays: Arrays) -> dict[str, Any]:
    parts: dict[str, Arrays] = defaultdict(dict)
    for key, array in arrays.items():
        part, _, name = key.partition("/")
        parts[part][name] = array
    model = about["model"]
    if about["format"] == 1:
        _as_second_format(model, parts)
    return {
        "parameters": _without_retired(about["parameters"]),
        "model": _as_third_format(model, parts),
        "steps": [],
        "index": about.get("index"),
        "rows": parts["seen"].get("positions"),
    }


def _without_retired(parameters: dict[str, Any]) -> dict[str, Any]:
    if not (settings := parameters.get("settings")):
        return parameters
    kept = {
        stage: {key: value for key, value in values.items() if key not in _RETIRED.get(stage, ())}
        for stage, values in settings.items()
    }
    return parameters | {"settings": kept}


def _as_second_format(model: dict[str, Any], parts: dict[str, Arrays]) -> None:
    """It cleaned nothing, and had one level. Each cluster becomes its own theme and subcluster."""
    if model["method"] not in METHODS:
        raise ValueError(f"unknown method {model['method']!r}")
    centroids, seen = parts["reach"]["centroids"], parts["seen"]
    model["spec"]["plain_mean"] = True
    model |= {"assigner": METHODS[model["method"]].assigner, "width": centroids.shape[1]}
    model |= {"cleaner": None, "flags_non_answers": False, "outlier_confidence": 1.0}
    model |= dict.fromkeys(("theme_names", "subcluster_names"), model["names"])
    each, fitted = np.arange(len(centroids)), np.ones(len(seen["hashes"]), bool)
    centre = np.zeros(centroids.shape[1], np.float32)
    parts["tree"] = {"themes": each, "parents": each, "centroids": centroids, "centre": centre}
    seen |= {"fitted": fitted, "outlier": ~fitted, "subclusters": seen["labels"]}
    seen["second"] = np.full(len(fitted), -1)


def _as_third_format(model: dict[str, Any], parts: dict[str, Arrays]) -> dict[str, Any]:
    """Merges were written into the arrays, and left a cluster that had only the whole's name."""
    tree, names = dict(parts["tree"]), model["names"]
    themes = tree.pop("themes").tolist()
    if not len(names) == len(model["keywords"]) == len(model["typical"]) == len(themes):
        raise ValueError(f"it describes {len(names)} of its {len(themes)} clusters")
    live = np.unique(tree["parents"]).tolist()
    hosts = {names[number]: number for number in live}
    clusters = [
        {"name": name, "theme": theme, "keywords": keywords, "typical": typical}
        | {"merged_into": None if number in live else hosts.get(name, live[0])}
        for number, (name, theme, keywords, typical) in enumerate(
            zip(names, themes, model["keywords"], model["typical"], strict=True)
        )
    ]
    encoder = {key: model[key] for key in _ENCODER} | {"weights": parts["weights"]}
    if model.get("bridge"):
        encoder["bridge"] = {"spec": model["bridge"], "arrays": parts["bridge"]}
    flagged = "apart" if model.get("knows_non_answers") else "among outliers"
    kept = ("method", "assigner", "cleaner", "theme_names", "subcluster_names", "history")
    return {
        **{key: model[key] for key in kept},
        **{key: parts[key] for key in ("state", "reach", "second")},
        "encoder": encoder,
        "non_answers": flagged if model["flags_non_answers"] else "clustered",
        "outlier_confidence": model.get("outlier_confidence", OUTLIER_CONFIDENCE),
        "clusters": clusters,
        "notes": {},
        "new": model.get("new", []),
        "tree": tree,
        "seen": _seen(parts["seen"]),
        "said": [],
    }


def _seen(arrays: Arrays) -> dict[str, Any]:
    arrays = {"non_answer": np.zeros_like(arrays["outlier"])} | arrays
    labels = arrays["labels"]
    return {
        **{key: arrays[key] for key in ("hashes", "rows", "fitted")},
        "placement": {key: arrays[key] for key in _PLACEMENT},
        "draft": labels,
        "ruled": np.full(len(labels), -1),
        "blind_labels": arrays.get("blind_labels", labels),
        "search_p": arrays.get("search_p", np.zeros(len(labels))),
    }
