"""What labels and pairs guarantee, where they go against what the texts say."""

import numpy as np
import pandas as pd
import pytest
import tiny
from command import ceil
from workshop import write_rows

from ceil import CEIL, CeilWarning
from ceil.cluster.graph.linkage import Choice
from ceil.cluster.methods import MODEL_METHODS

pytestmark = pytest.mark.filterwarnings("error:.*not met")


def labelled(known):
    return [known.get(row) for row in range(len(tiny.TEXTS))]


def iterations(options):
    return int(options["method"].endswith("_CEIL"))


@pytest.fixture
def make(tiny_model):
    return lambda k, **options: CEIL(
        k, model=tiny_model, n_iterations=iterations(options), **options
    )


@pytest.mark.parametrize("method", MODEL_METHODS)
def test_labels_and_pairs_hold_for_every_method(make, method, tmp_path):
    known = {0: "odd", 20: "odd", 1: "even", 2: "even"}
    must, cannot = [(5, 45), (45, 25)], [(50, 51), (30, 31)]
    model = make(4, method=method)
    model.fit(tiny.TEXTS, known_labels=labelled(known), must_link=must, cannot_link=cannot)
    found = model.labels_
    assert {row: model.names_[found[row]] for row in known} == known
    assert found[5] == found[45] == found[25]
    assert all(found[a] != found[b] for a, b in cannot)
    model.save(tmp_path)
    np.testing.assert_array_equal(CEIL.load(tmp_path).predict(tiny.TEXTS), found)


@pytest.mark.parametrize("method", MODEL_METHODS)
def test_a_new_text_gets_the_name_of_its_known_class(make, method):
    known = {0: "bills", 20: "parcels", 40: "logins"}
    model = make(3, method=method).fit(tiny.TEXTS, known_labels=labelled(known))
    found = model.predict([f"about {tiny.TEXTS[row]}" for row in known])
    assert [model.names_[cluster] for cluster in found] == list(known.values())


@pytest.mark.filterwarnings("ignore:ceil saw no sign")
def test_a_chosen_k_has_room_for_every_known_class(make):
    known = {row: f"class {row}" for row in range(12)}
    model = make(None, method="GRAPH").fit(tiny.TEXTS, known_labels=labelled(known))
    assert [model.names_[cluster] for cluster in model.labels_[:12]] == list(known.values())


def test_a_chosen_k_with_no_room_for_new_classes_says_so(make, monkeypatch):
    monkeypatch.setattr(
        "ceil.cluster.graph.linkage.weigh_counts", lambda *arguments: Choice(2, 2, 2)
    )
    with pytest.warns(CeilWarning, match="no sign of classes beyond the 3 known"):
        make(None, method="GRAPH").fit(
            tiny.TEXTS, known_labels=labelled({0: "a", 20: "b", 40: "c"})
        )


def test_with_every_text_labelled_the_clusters_are_the_classes(make):
    labels = ["even", "odd"] * 30
    model = make(None, method="GRAPH").fit(tiny.TEXTS, known_labels=labels)
    assert [model.names_[cluster] for cluster in model.labels_] == labels


def test_cannot_links_that_k_has_no_room_for_are_reported(make):
    with pytest.warns(CeilWarning, match="Cannot-links were not met"):
        make(2, method="KMEANS").fit(tiny.TEXTS, cannot_link=[(0, 1), (1, 2), (0, 2)])


def test_the_order_of_the_rows_changes_nothing(make):
    labels = labelled({0: "x", 20: "x", 40: "y"})
    hints = {"must_link": [tiny.TEXTS[5:50:40]], "cannot_link": [tiny.TEXTS[30:32]]}
    model = make(3, method="GRAPH")
    forward = model.fit_predict(tiny.TEXTS, known_labels=labels, **hints)
    backward = model.fit_predict(tiny.TEXTS[::-1], known_labels=labels[::-1], **hints)
    np.testing.assert_array_equal(forward, backward[::-1])


def test_the_command_keeps_labels_and_pairs(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows("in.csv", zip(tiny.TEXTS, labelled({0: "odd", 20: "odd"}), strict=True))
    write_rows("p.csv", [(6, 46, "must"), (*tiny.TEXTS[50:52], "cannot")], ["a", "b", "link"])
    options = ["--labels", "label", "--pairs", "p.csv", "--model", tiny_model, "--threads", "1"]
    assert "Warning" not in ceil("cluster", "in.csv", "-k", 3, "--out", "out", *options).stderr
    names = pd.read_parquet("out/assignments.parquet")["cluster_name"]
    assert names[0] == names[20] == "odd"
    assert names[5] == names[45]
    assert names[50] != names[51]
