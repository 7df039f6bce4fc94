"""Categories, a few answers, next week's texts and second subjects."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tiny
from command import ceil
from sklearn.metrics import adjusted_rand_score
from words import Words
from workshop import write_rows

from ceil import CEIL, CeilError, CeilWarning
from ceil.base.neighbours import unit
from ceil.base.settings import GraphSettings
from ceil.cluster.graph import questions
from ceil.cluster.graph.answers import label_density
from ceil.cluster.graph.names import name_presence
from ceil.cluster.graph.network import build_network
from ceil.cluster.views import learn_words
from ceil.io.categories import given_categories
from ceil.io.cells import LIMITS

pytestmark = pytest.mark.filterwarnings("ignore:ceil saw no sign")
NAMES = list(tiny.SUBJECTS)
OLD, NEW = tiny.TEXTS[:40:2], tiny.TEXTS[1:40:4] + tiny.TEXTS[40:]


def make(k=None):
    return CEIL(k, model=Words())


@pytest.mark.parametrize("k", [None, 3])
def test_names_alone_sort_the_texts_and_count_for_no_row(k):
    model = make(k).fit(tiny.TEXTS, categories=NAMES)
    assert model.assignments_["cluster_name"].tolist() == tiny.LABELS
    assert all(0 <= row < 60 for rows in model.typical_ for row in rows)
    assert model.assign(["my parcel courier is here"])["cluster_name"][0] == "delivery"


def test_what_fits_no_name_is_a_new_cluster_unless_k_leaves_no_room():
    names = make().fit(tiny.TEXTS, categories=NAMES[:2]).assignments_["cluster_name"]
    assert names[:40].tolist() == tiny.LABELS[:40]
    assert not names[40:].isin(NAMES[:2]).any()
    assert set(make(2).fit(tiny.TEXTS, categories=NAMES[:2]).names_) == set(NAMES[:2])


def test_a_name_that_is_near_no_text_draws_none_and_is_named():
    with pytest.warns(CeilWarning, match="close to these categories.*: 'zzz'\\.$"):
        model = make().fit(tiny.TEXTS, categories=[NAMES[0], "zzz"])
    names = model.assignments_["cluster_name"]
    assert (names == NAMES[0]).tolist() == [label == NAMES[0] for label in tiny.LABELS]
    assert "zzz" not in set(names)


def test_name_presence_by_hand():
    # Two groups of six equal texts. A text has five at cosine 1, and a mean of 5/11 to the others.
    vectors, names = np.eye(3)[np.repeat([0, 1], 6)], np.array([[0.6, 0, 0.8], [0, 0, 1]])
    np.testing.assert_allclose(name_presence(vectors, names), [0.3 / (6 / 11), 0])


def test_a_label_that_is_a_categorys_singular_is_pointed_out():
    with pytest.warns(CeilWarning, match="'Invoice' beside 'Invoices'"):
        make().fit(tiny.TEXTS, categories=["Invoices"], known_labels=["Invoice"] + [None] * 59)


def test_a_description_serves_a_name_that_says_nothing_and_a_label_overrules_it():
    described = {"Q1": "invoice refund", "Q2": "parcel courier", "Q3": "password account"}
    names = make(3).fit(tiny.TEXTS, categories=described).assignments_["cluster_name"]
    assert names.tolist() == np.repeat(list(described), 20).tolist()
    model = make(3).fit(tiny.TEXTS, categories=described, known_labels=["q3"] + [None] * 59)
    assert model.assignments_["cluster_name"][[0, 20, 40]].tolist() == ["Q3", "Q2", "Q3"]


def test_every_form_of_categories_gives_the_same_texts():
    table = pd.DataFrame(
        {"Name": ["card_fee", "GetQuote", "Card fee"], "example": [None, "a", "b"]}
    )
    assert {own.name: own.texts for own in given_categories(table)} == {
        "card_fee": ["card fee", "b"],
        "GetQuote": ["Get Quote", "a"],
    }
    for bad in ("names", [], ["a", " "], range(1001), [{"name": "a", "example": "b"}] * 10_001):
        with pytest.raises(CeilError, match=r"[cC]ategor"):
            given_categories(bad)
    with pytest.raises(CeilError, match="Categories need GRAPH"):
        CEIL(method="KMEANS", model=Words()).fit(tiny.TEXTS, categories=NAMES)
    with pytest.raises(CeilError, match="--group-by"):
        make().fit(tiny.TEXTS, categories=NAMES, groups=tiny.LABELS)


def test_three_suggested_texts_cover_three_subjects_and_their_answers_label_all():
    model = make().fit([*tiny.TEXTS, "n/a"])
    asked = model.suggest([*tiny.TEXTS, "n/a"], 3)
    assert sorted(asked.index // 20) == [0, 1, 2]
    known = [label if row in asked.index else None for row, label in enumerate(tiny.LABELS)]
    model.fit(tiny.TEXTS, known_labels=known)
    assert model.assignments_["cluster_name"].tolist() == tiny.LABELS
    rest = model.suggest(tiny.TEXTS, 100, known_labels=known).index
    assert sorted([*asked.index, *rest]) == list(range(60))


def test_one_answer_leaves_the_other_subjects_their_own_clusters():
    names = make().fit(tiny.TEXTS, known_labels=["mine"] + [None] * 59).assignments_["cluster_name"]
    assert (names[0], (names[20:] == "mine").sum()) == ("mine", 0)


@pytest.mark.parametrize("seed", range(3))
def test_each_question_takes_most_off_the_variance(seed):
    rng = np.random.default_rng(seed)
    vectors, confidence = unit(rng.normal(size=(30, 6))), rng.random(30)
    network = build_network(vectors, learn_words([""] * 30)[1], 0, GraphSettings())
    found = questions.choose_questions(network, vectors, confidence, np.arange(30) < 2, 4)
    features = questions.text_features(network, vectors).astype(float)
    kernel, known = np.exp(2 * (features @ features.T - 1)), [0, 1]

    def variance(rows):
        inner = kernel[np.ix_(rows, rows)] + questions._NOISE * np.eye(len(rows))
        left = np.diag(kernel - kernel[:, rows] @ np.linalg.solve(inner, kernel[rows]))
        return (np.exp(-questions._DOUBT * confidence) * left)[2:].sum()

    for _ in range(4):
        known.append(min(set(range(30)) - set(known), key=lambda row: variance([*known, row])))
    assert found.tolist() == known[2:]


def test_an_update_keeps_all_that_was_and_numbers_a_new_subject_after_it(tmp_path):
    model = make(2).fit(OLD).edit({0: "Mine"})
    before = model.assignments_
    model.update(OLD + NEW).save(tmp_path)
    model = CEIL.load(tmp_path, model=Words())
    pd.testing.assert_frame_equal(model.assignments_[:20], before)
    assert adjusted_rand_score([0] * 5 + [1] * 5 + [2] * 20, model.labels_[20:]) == 1
    assert (set(model.labels_[30:]), model.outliers_[30:].any()) == ({2}, False)
    later = model.assign(["my password account is odd", "my parcel courier is odd"])
    assert later["cluster"].tolist() == [2, before["cluster"][10]]
    assert later["theme_name"][0] == later["subcluster_name"][0] == model.names_[2]


def test_more_of_the_same_makes_no_new_cluster_and_other_old_texts_are_refused():
    model = make(3).fit(tiny.TEXTS[::2])
    with pytest.raises(CeilError, match="first 30 texts are not"):
        model.update(tiny.TEXTS)
    assert model.update(tiny.TEXTS[::2] + tiny.TEXTS[1::2]).n_clusters_ == 3


def test_label_density_by_hand():
    # Three of the first cluster's five texts have labels, so each has 2 of 4 mates with one.
    density = label_density(np.repeat([0, 1], [5, 9]), np.arange(3))
    np.testing.assert_allclose(density, [3.5 / 3, 0.5 / 5])


def test_a_stray_label_does_not_give_a_whole_subject_its_name():
    known = [None] * len(tiny.TEXTS)
    known[:15], known[40] = ["Mine"] * 15, "Mine"
    names = make().fit(tiny.TEXTS, known_labels=known).assignments_["cluster_name"]
    own = np.array(tiny.LABELS) == tiny.LABELS[0]
    assert (names[own] == "Mine").all()
    assert (names[~own] == "Mine").sum() == 1


def test_two_subjects_give_a_second_cluster_until_they_are_merged():
    model, joined = make(3).fit(tiny.TEXTS), [f"{tiny.TEXTS[0]} {tiny.TEXTS[40]}"]
    found = model.assign(joined).iloc[0]
    assert {found["cluster"], found["second_cluster"]} == set(model.labels_[[0, 40]])
    assert (model.assignments_["second_cluster"] >= 0).mean() < 0.1
    model.edit(dict.fromkeys(model.labels_[[0, 40]], "One"))
    assert model.assign(joined)["second_cluster"][0] == -1


@pytest.fixture
def cluster(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows("in.csv", [[text] for text in tiny.TEXTS], ["text"])
    return lambda *more: ceil("cluster", "in.csv", "--out", "out", "--model", tiny_model, *more)


def test_answers_go_round_after_round_and_follow_their_texts(cluster):
    cluster()
    for number in (1, 2):
        ceil("suggest", "out", "--texts", "-n", 3, "--out", f"{number}.csv")
        sheet = pd.read_csv(f"{number}.csv")
        assert list(sheet) == ["row", "text", "cluster_name", "label"]
        assert sheet["text"].tolist() == [tiny.TEXTS[row - 1] for row in sheet["row"]]
        assert (sheet["row"].nunique(), sheet["label"].isna().sum()) == (3 * number, 3)
        sheet["label"] = [f"={tiny.LABELS[row - 1]}" for row in sheet["row"]]
        sheet.to_csv(f"{number}.csv", sep=";", index=False)
        cluster("--answers", f"{number}.csv")
    assert "holds answers" in ceil("suggest", "out", "--texts", "--out", "1.csv", status=1).stderr
    write_rows("in.csv", [[text] for text in tiny.TEXTS[::-1]], ["text"])
    cluster("--answers", "2.csv")
    names = pd.read_parquet("out/assignments.parquet").set_index("text")["cluster_name"]
    assert names[sheet["text"]].tolist() == sheet["label"].tolist()


def test_a_renamed_class_keeps_its_answers_and_its_category(cluster):
    write_rows("a.csv", [(tiny.TEXTS[0], "Refund"), (tiny.TEXTS[20], "Post")], ["text", "label"])
    write_rows("c.csv", [("Post", "parcel", "Ann")], ["Theme", "Definition", "Owner"])
    said = cluster("--answers", "a.csv", "--categories", "c.csv").stderr
    assert "are read in c.csv, and not: 'Owner'." in said
    table = pd.read_csv("out/clusters.csv")
    table["name"] = table["name"].replace({"Refund": "Money back", "Post": "Delivery"})
    table.to_csv("out/clusters.csv", index=False)
    ceil("apply", "out")
    ceil("suggest", "out", "--texts", "-n", 1)
    assert pd.read_csv("out/answers.csv")["label"][1:].tolist() == ["Money back", "Delivery"]
    assert pd.read_csv("out/clusters.csv").set_index("name")["definition"]["Delivery"] == "parcel"


def test_a_file_with_no_answers_filled_in_is_pointed_out(cluster):
    write_rows("a.csv", [(tiny.TEXTS[0], "")], ["text", "label"])
    assert "Warning: a.csv holds no answers" in cluster("--answers", "a.csv").stderr


def test_answers_with_too_many_classes_are_refused(cluster):
    texts = [f"parcel {number}" for number in range(1001)]
    write_rows("many.csv", zip(texts, texts, strict=True), ["text", "label"])
    command = "cluster", "many.csv", "--text", "text", "--answers", "many.csv", "--out", "out"
    said = " ".join(ceil(*command, status=1).stderr.split())
    assert "name 1,001 classes, past the limit of 1,000" in said


def test_a_category_with_no_text_stays_in_every_result(cluster):
    write_rows(
        "c.csv", [(n, tiny.SUBJECTS[n][0]) for n in NAMES] + [("zzz", "")], ["Name", "Example"]
    )
    cluster("--categories", "c.csv", "-k", 4)
    table = pd.read_csv("out/clusters.csv")
    assert dict(zip(table["name"], table["size"], strict=True)) == dict.fromkeys(NAMES, 20) | {
        "zzz": 0
    }
    ceil("apply", "out")
    ceil("suggest", "out", "--texts")


def test_the_update_command_stacks_the_rows_under_their_columns(cluster):
    write_rows("in.csv", [(text, "007") for text in OLD], ["text", "id"])
    cluster("-k", 2)
    pd.DataFrame({"ID": 8, "Text": [*NEW, None], "extra": True}).to_parquet("new.parquet")
    assert "New: cluster 2" in ceil("update", "out", "new.parquet", "--out", "next").stdout
    old, rows = (pd.read_parquet(f"{folder}/assignments.parquet") for folder in ("out", "next"))
    pd.testing.assert_frame_equal(rows[:20].drop(columns=["extra", "source"]), old)
    assert rows["text"][:50].tolist() == OLD + NEW
    assert (rows["id"][50], rows["cluster"][50]) == ("8", -1)
    ceil("apply", "next")  # It reads from the stored model which clusters are new.
    page = Path("next/report.html").read_text("utf-8")
    assert (page.count('"isNew":false'), page.count('"isNew":true')) == (2, 1)
    assert "<title>in.csv and new.parquet" in page
    again = ceil("update", "next", "new.parquet", "--out", "same")
    assert "next has the rows of new.parquet already" in again.output
    again = ceil("update", "next", "new.parquet", "--out", "third", "--id", "")
    assert "No subject is new" in again.stdout
    assert "<title>in.csv to new.parquet (3 files)" in Path("third/report.html").read_text("utf-8")
    assert "ceil learn third --answers" in ceil("suggest", "third", "--texts").stdout


def test_an_update_keeps_the_workbook_and_may_be_repeated_but_not_clustered_over(cluster):
    cluster("--format", "xlsx")
    write_rows("new.csv", [[f"about {text}"] for text in NEW], ["text"])
    for _ in range(2):
        assert "count twice" not in ceil("update", "out", "new.csv", "--out", "next").stderr
    assert Path("next/assignments.xlsx").is_file()
    said = ceil("cluster", "in.csv", "--out", "next", status=1).stderr
    assert "next holds the rows of in.csv and new.csv" in said
    Path("out/assignments.xlsx").rename("mine.xlsx")
    ceil("apply", "out")
    assert Path("out/assignments.xlsx").is_file()


def test_joined_cells_and_stacked_rows_keep_to_the_limits(cluster, monkeypatch):
    cluster()
    monkeypatch.setitem(LIMITS, "rows", 119)
    said = ceil("update", "out", "in.csv", "--out", "x", "--id", "", status=1).stderr
    assert "limit of 119 rows" in said
    monkeypatch.setitem(LIMITS, "characters in a cell", 10)
    write_rows("two.csv", [("one", "two"), ("seven", "eight")], ["a", "b"])
    said = ceil("cluster", "two.csv", "--text", "a", "--text", "b", "--out", "x", status=1).stderr
    assert "two.csv, row 2 is past the limit of 10 characters" in said
