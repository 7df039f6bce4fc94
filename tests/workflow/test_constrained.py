import re

import pandas as pd
import pytest
import tiny
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from workshop import Workshop, write_rows

from ceil import CEIL

pytestmark = pytest.mark.slow

TARGETS = [f"results/{name}.csv" for name in ("constrained", "pair_distances", "discovery")]
GRAPH = {"graph": {"balance": False}}


@pytest.fixture(scope="module")
def built(tiny_model, tmp_path_factory):
    """`tiny` has a test split; the bundled example has none."""
    own = {"datasets": ["tiny", "example"], "clusters": [20, 1000], "pairs": 5}
    workshop = Workshop(tmp_path_factory.mktemp("built"), tiny_model, constrained=own, **GRAPH)
    rows = zip(tiny.TEXTS, tiny.LABELS, strict=True)
    write_rows(workshop.folder / "test.csv", [(f"about {t}", c) for t, c in rows][::2])
    catalog = workshop.config["catalog"]
    catalog["tiny_test"] = catalog["tiny"] | {"path": "test.csv"}
    catalog["tiny"] |= {"test": "tiny_test"}
    workshop.run(*TARGETS, cores=1)
    return workshop


def test_the_table_has_every_method_and_size_and_scores_the_unlabelled_texts(built):
    table = pd.read_csv(built.folder / TARGETS[0]).query("dataset == 'example'")
    on_vectors = {"Cosine", "DT", "SVMap", "SVMap+DT"}
    for features, maps in {
        "encoder": on_vectors,
        "counts": on_vectors | {"TFIDF", "TFIDF+DT"},
    }.items():
        rows = table[table["features"] == features]
        assert set(rows["method"]) == maps | {f"{name}+W" for name in maps}
        assert rows["tfidf_accuracy"].notna().all() == (features == "counts")
    assert table["labelled_percent"].between(10, 15).all()
    free = built.table("splits/example/seed0/constrained.parquet")["label"].isna()
    assert set(table["requested"]) == {6, 8, 20, free.sum()}

    clusters = built.table("constrained/example/seed0/counts/clusters.parquet")["SVMap+W/20"]
    counts = pd.crosstab(clusters[free], built.table("data/example/truth.parquet")["label"][free])
    row = table.query("features == 'counts' and method == 'SVMap+W' and requested == 20").iloc[0]
    assert row["purity"] == pytest.approx(100 * counts.max(axis=1).sum() / free.sum(), abs=0.01)
    assert row["merged"] == counts.idxmax(axis=1).nunique()


def test_pairs_come_from_classes_with_no_label(built):
    pairs = pd.read_csv(built.folder / TARGETS[1]).query("dataset == 'example'")
    known = set(built.table("splits/example/seed0/constrained.parquet")["label"].dropna())
    assert len(known) == 5
    assert not known & {*pairs["class_a"], *pairs["class_b"]}
    assert pairs.groupby(["features", "map", "same_class"]).size().tolist() == [5] * 16


def test_discovery_scores_what_the_estimator_predicts_for_the_test_split(built, tiny_model):
    table = pd.read_csv(built.folder / TARGETS[2], index_col="dataset")
    assert table["known_classes"].to_dict() == {"tiny": 2, "example": 6}
    assert len(built.table("discovery/tiny/seed0/labels.parquet")) == 30
    train, test, labels = (
        built.table(f"splits/example/seed0/{name}.parquet")
        for name in ("train", "test", "discovery")
    )
    truth = built.table("data/example/truth.parquet").set_index("id")["label"][test["id"]]
    for prefix, known in {"": labels["label"], "no_labels_": None}.items():
        model = CEIL(8, model=tiny_model, raw=True, settings=GRAPH)
        found = model.fit(train["text"], known_labels=known).predict(test["text"])
        for name, score in {
            "ari": adjusted_rand_score,
            "nmi": normalized_mutual_info_score,
        }.items():
            expected = 100 * score(truth, found)
            assert table.loc["example", prefix + name] == pytest.approx(expected, abs=0.01)


def test_only_splitting_and_scoring_read_the_truth(built):
    jobs = re.findall(r"rule (\w+):\n +input: (.*)", built.run("-n", "-F", *TARGETS))
    readers = {rule for rule, files in jobs if "truth.parquet" in files}
    splitting = {"split_labels", "split_training_labels"}
    assert readers == splitting | {"constrained", "pair_distances", "discovery"}
    assert sum("discovery.parquet" in files for rule, files in jobs if rule == "discover") == 2


def test_more_restarts_rerun_the_clustering_alone(built):
    output = built.run("-n", *TARGETS, constrained=built.config["constrained"] | {"restarts": 2})
    # Each table's provenance holds the whole config.
    tables = {"provenance", "constrained", "pair_distances", "discovery"}
    assert set(re.findall(r"rule (\w+):", output)) == {"cluster_images", *tables}
