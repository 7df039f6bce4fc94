"""The splits, settings and tables around the maps."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from ceil import CeilError
from ceil.experiments.config import ConstrainedSettings, Dataset
from ceil.experiments.constrained import cluster_images, read_images, requested_sizes, write_images
from ceil.experiments.constrained_tables import constrained_table, pair_distances, score_runs
from ceil.experiments.splits import hold_out, labelled_part

#: Ten classes of twenty texts, with every text in two rows.
ROWS = pa.table(
    {
        "id": range(1, 401),
        "text": [f"text {n % 200}" for n in range(400)],
        "label": [f"class {n % 10}" for n in range(400)],
    }
)


def revealed(texts, seed):
    part = labelled_part(texts, ROWS, seed, known=0.6, labelled=0.2).drop_null().to_pydict()
    return dict(zip(part["id"], part["label"], strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_a_split_reveals_true_labels_of_some_texts_in_some_classes(seed):
    labels = revealed(ROWS, seed)
    assert list(Counter(labels.values()).values()) == [8] * 6
    assert all(label == f"class {(row - 1) % 10}" for row, label in labels.items())
    assert {row + 200 for row in labels if row <= 200} == {row for row in labels if row > 200}
    assert labels == revealed(ROWS.take(np.arange(400)[::-1]), seed)
    assert set(labels.values()) != set(revealed(ROWS, seed + 1).values())


def test_one_class_is_too_few_to_split():
    with pytest.raises(CeilError, match="1 true class"):
        revealed(ROWS[:1], 0)


def test_no_held_out_text_is_trained_on():
    train, test = (part["text"].to_pylist() for part in hold_out(ROWS, 0, share=0.25))
    assert (len(train), len(test)) == (300, 100)
    assert not set(train) & set(test)
    assert test != hold_out(ROWS, 1, share=0.25)[1]["text"].to_pylist()


def test_requested_sizes_start_above_the_known_classes_and_end_at_the_texts():
    assert requested_sizes([3, 8, 100, 400, 1000], n_known=5, n_unlabelled=280) == [6, 8, 100, 280]
    with pytest.raises(CeilError, match="too few"):
        requested_sizes([8], n_known=5, n_unlabelled=5)


def test_only_seeded_runs_cluster_the_labelled_texts():
    labels = np.array(["b", "a", *[None] * 4])
    found = cluster_images({"DT": np.tile(np.eye(3), (2, 1))}, labels, 0, clusters=[], restarts=1)
    assert found["DT+W/3"].tolist() == [1, 0, 2, 1, 0, 2]
    assert found["DT/3"][:2].tolist() == [-1, -1]
    assert len(set(found["DT/3"][2:])) == 3


def test_images_come_back_as_they_were_written(tmp_path):
    X = np.array([[0, 2, 0], [1, 0, 0]], np.float32)
    write_images(tmp_path / "images.safetensors", {"Z": sparse.csr_array(X), "A": X.T})
    (first, counts), (second, vectors) = read_images(tmp_path / "images.safetensors").items()
    assert (first, second) == ("Z", "A")
    assert (counts.toarray().tolist(), vectors.tolist()) == (X.tolist(), X.T.tolist())


def test_the_table_has_the_purity_and_merged_count_worked_by_hand():
    def table(name, values):
        return pa.table({"id": range(10), name: values})

    labels, truth = table("label", ["a", "b", *[None] * 8]), table("label", [*"abaacaacc", None])
    classified = table("svm", [*"abaaabbbbb"])
    # The seven scored texts fall into aac, aa and cc; then all into one cluster.
    seeds = [[0, 1, 0, 0, 0, 2, 2, 3, 3, 3], [0, 1, *[0] * 8]]
    rows = [
        {"dataset": "d", "features": "counts", **row}
        for clusters in seeds
        for row in score_runs(table("DT+W/4", clusters), classified, labels, truth)
    ]
    assert [(row["merged"], row["discovered"], row["used"]) for row in rows] == [
        (2, 1, 3),
        (1, 0, 1),
    ]
    (row,) = constrained_table(rows).to_dict("records")
    expected = {"method": "DT+W", "requested": 4, "n_seeds": 2, "merged": 1.5}
    expected |= {"purity": 71.43, "purity_std": 20.2, "svm_accuracy": 28.57, "labelled_percent": 20}
    assert {key: row[key] for key in expected} == expected


def test_pair_distances_are_of_unseen_classes_alone():
    truth, labels = np.array([*"aabbc", None]), np.array(["a", *[None] * 5])
    before = sparse.csr_array(np.array([[1, 0], [1, 0], [3, 4], [4, 3], [0, 2], [1, 1.0]]))
    images = {"Cosine": before, "DT": np.array([[1, 0]] * 4 + [[0, 1.0]] * 2)}
    table = pair_distances(list("uvwxyz"), images, labels, truth, 0, 10)
    assert table[["text_a", "text_b", "same_class", "before", "after"]].to_numpy().tolist() == [
        ["w", "x", True, 0.04, 0],
        ["w", "y", False, 0.2, 1],
        ["x", "y", False, 0.4, 1],
    ]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"datasets": ["wel"]}, "unknown dataset 'wel'. Did you mean 'well'"),
        ({"datasets": ["well", "well"]}, "names something twice"),
        ({"datasets": ["bare"]}, "Set catalog.bare.label"),
        ({"datasets": ["lost"]}, "catalog.lost.test: unknown dataset 'gone'"),
        ({"maps": ["SVMap+DD"]}, "unknown map 'DD'"),
        ({"maps": ["SVMap+TFIDF"]}, "counts only"),
    ],
)
def test_bad_settings_are_named(values, message):
    catalog = {
        "well": Dataset(label="y"),
        "bare": Dataset(),
        "lost": Dataset(label="y", test="gone"),
    }
    with pytest.raises(CeilError, match=message):
        ConstrainedSettings(**{"datasets": ["well"]} | values).check(catalog)
