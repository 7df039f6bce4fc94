import numpy as np
import pandas as pd
import pytest
from workshop import write_rows

from ceil.base.errors import CeilError
from ceil.experiments.config import Dataset
from ceil.experiments.datasets import load_dataset
from ceil.experiments.given import own_vectors, read_assignments

TEXTS = ["card lost", "", "late parcel", "card lost", "wrong size"]
TOPICS = ["a", "", "-1", "b", "a"]
DATASET = Dataset(text="text", label="label", raw=True)
pytestmark = pytest.mark.filterwarnings("ignore:.*rows with no text")


@pytest.fixture
def source(tmp_path):
    write_rows(tmp_path / "source.csv", [(text, "x") for text in TEXTS])
    return tmp_path / "source.csv"


def assigned(source, table):
    table.to_csv(path := source.with_name("tool.csv"), index=False)
    ours = load_dataset(source, DATASET)
    found = read_assignments(path, "topic", source, DATASET, ours)
    return dict(zip(ours["id"].to_pylist(), found.to_pylist(), strict=True))


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"topic": TOPICS, "note": "n"}),
        pd.DataFrame({"id": range(1, 6), "topic": TOPICS})[::-1],
        pd.DataFrame({"Text": TEXTS, "topic": TOPICS}).iloc[[4, 0, 2, 3]],
        pd.DataFrame({"id": [90, 7, 8, 9, 3], "text": TEXTS, "topic": TOPICS}),
        pd.DataFrame({"id": range(1, 6), "text": TEXTS, "topic": TOPICS}).iloc[[4, 3, 2, 0]],
    ],
)
def test_rows_are_matched_by_text_by_number_or_in_order(source, table):
    assert assigned(source, table) == {1: 0, 5: 0, 3: 1, 4: 2}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"topic": ["a", "b"]}, "has 2 rows, and the dataset 5"),
        ({"id": range(5), "topic": TOPICS}, "row numbers, from 1 to 5"),
        ({"id": [1, 3, 4], "topic": list("aab")}, "no 'topic' for 1 of .* first for row 5"),
        ({"text": ["other words"], "topic": ["a"]}, "another dataset's"),
    ],
)
def test_clusters_of_other_rows_are_refused(source, table, message):
    with pytest.raises(CeilError, match=message):
        assigned(source, pd.DataFrame(table))


def test_vectors_follow_the_sources_rows_and_must_be_whole(source):
    path, vectors = str(source.with_name("v.npy")), np.arange(10.0).reshape(5, 2)
    vectors[1] = np.nan  # That row has no text.
    np.save(path, vectors)
    assert own_vectors(source, DATASET, path, np.array([5, 1])).tolist() == [[8, 9], [0, 1]]
    with pytest.raises(CeilError, match="row 2 has a text and no whole vector"):
        own_vectors(source, DATASET, path, np.array([2]))
    np.save(path, vectors[:4])
    with pytest.raises(CeilError, match="4 vectors for the 5 rows"):
        own_vectors(source, DATASET, path, np.array([1]))
