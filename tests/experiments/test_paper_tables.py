import pandas as pd
import pyarrow as pa
import pytest

from ceil.base.errors import CeilError
from ceil.experiments import figures
from ceil.experiments.paper_tables import (
    as_latex,
    as_markdown,
    dataset_statistics,
    method_table,
    table3,
    versus_paper,
)
from ceil.experiments.studies import TABLE4


def scores_of(*rows):
    table = pd.DataFrame(rows, columns=["dataset", "method", "variant", "seed", "iteration", "acc"])
    return table.assign(nmi=table["acc"] / 2)


@pytest.fixture
def table():
    scores = scores_of(
        *(("tweet", "GMM_CEIL", "base", seed, 1, acc) for seed, acc in enumerate([0.8, 0.9])),
        *(("tweet", "STCC", "base", seed, 0, 0.5) for seed in (0, 1)),
        *(("agnews", method, "base", 0, 0, 0.6) for method in ("GMM_CEIL", "STCC")),
    )
    return table3(scores, ["STCC", "GMM_CEIL"], ["tweet", "agnews"], ["tweet", "agnews"])


def test_table_1_counts_rows_words_and_labelled_classes():
    found = dataset_statistics(["A b", "a b", "a c, d", "e"], ["x", "x", "y", None])
    assert found == {"vocabulary": 5, "texts": 4, "mean_words": 2, "classes": 2, "imbalance": 2}
    assert dataset_statistics(["a"], [])["classes"] is None


def test_markdown_has_the_means_with_the_best_in_bold_and_then_the_deviations(table):
    lines = as_markdown(table).splitlines()
    assert "| Method | Average ACC | NMI | tweet ACC | NMI | agnews ACC | NMI |" in lines
    assert "| STCC | 55.0 | 27.5 | 50.0 | 25.0 | **60.0** | **30.0** |" in lines
    assert lines[-1] == "| GMM_CEIL | 7.07 | 3.54 | - | - |"


def test_latex_escapes_names_and_has_as_many_cells_as_columns(table):
    latex = as_latex(table)
    assert r"GMM\_CEIL & \textbf{72.5} & " in latex
    assert "_" not in latex.replace(r"\_", "")
    assert "{lrrrrrr}" in latex
    assert [line.count("&") for line in latex.splitlines() if line.startswith("STCC")] == [6, 4]


def test_the_paper_is_compared_only_where_it_has_a_figure(table):
    versus = versus_paper(table).set_index(["method", "dataset"])
    assert versus.loc["GMM_CEIL", "tweet"].tolist() == [85, 87.8, -2.8, 42.5, 92.3, -49.8]
    assert versus.loc["GMM_CEIL", "average"].tolist()[:3] == [72.5, 87.2, -14.7]
    assert versus.loc["STCC"]["acc_published"].isna().all()
    assert "average" not in versus.loc["STCC"].index


def test_table_4_takes_cdcc_on_the_prompt_from_iteration_0():
    scores = scores_of(
        ("d", "CDCC", "base", 0, 0, 0.1),
        *(("d", "CDCC_CEIL", "p", 0, i, acc) for i, acc in enumerate([0.2, 0.9, 0.4])),
        *(("d", "CDCC_CEIL", "f", 0, i, acc) for i, acc in enumerate([0.1, 0.9, 0.3])),
    )
    found = method_table(scores, TABLE4, ["d"], []).set_index("method")["d_acc"].to_dict()
    assert found == {"CDCC_f": 10, "CDCC_p": 20, "CDCC_CEIL_f": 30, "CDCC_CEIL_p": 40}


def test_trials_are_scored_on_their_sample_alone():
    labels = pa.table({"id": [1, 2, 3, 4], "0": [0, 0, 1, -1], "1": [0, 1, 1, -1]})
    truth = pa.table({"id": [4, 3, 2, 1], "label": ["a", "b", "a", "a"]})
    assert figures.score_trials(labels, [{}, {}], truth)["acc"].tolist() == [1, 2 / 3]
    assert figures.score_trials(labels, [{}], None)["acc"].isna().all()


def test_the_label_free_template_is_chosen_by_its_score_alone():
    trials = pd.DataFrame({"template": ["a", "b"], "score": [2, 1], "acc": [0.1, 0.9], "nmi": 0})
    table = figures.template_table(trials.assign(dataset="d", vector="mean", seed=0))
    assert table["label_free_choice"].tolist() == [True, False]
    assert table["choice_with_labels"].tolist() == [False, True]


def test_a_figure_with_no_labels_to_score_by_says_so():
    with pytest.raises(CeilError, match="`label` column"):
        figures.scored(pa.table({"acc": pa.array([None], pa.float64())}))
