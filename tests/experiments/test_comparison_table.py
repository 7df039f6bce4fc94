"""A comparison's CSV table, its LaTeX and its pictures, from made-up scores."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ceil.experiments.comparison_figures import draw_pair, draw_sweep
from ceil.experiments.comparison_latex import pair_as_latex, sweep_as_latex
from ceil.experiments.comparison_table import comparison_table
from ceil.experiments.sweeps import Row


def scores_of(accs):
    """From each row's ACC in percent, by dataset and seed. The lines are in no order."""
    lines = [
        (dataset, *Row.named(row), seed, iteration, acc / 100 * iteration)
        for row, own in accs.items()
        for dataset, by_seed in own.items()
        for seed, acc in enumerate(by_seed)
        for iteration in (0, 1)
    ]
    table = pd.DataFrame(
        lines, columns=["dataset", "method", "variant", "seed", "iteration", "acc"]
    )
    table = table.sample(frac=1, random_state=0).sort_values("dataset", kind="stable")
    return table.assign(nmi=table["acc"] / 2, ami=table["acc"] / 4)


def rows_of(accs, settings=None):
    """Each is compared with the first. A point ran what it was asked to."""
    return [
        {
            "row": row,
            "against": next(iter(accs)),
            "iterations": 0,
            "asked": ran if "@s@" in row else {},
            "ran": dict.fromkeys(own, ran),
        }
        for (row, own), ran in zip(accs.items(), settings or [{}] * len(accs), strict=True)
    ]


def table_of(accs, settings=None, averaged=()):
    return comparison_table(scores_of(accs), rows_of(accs, settings), averaged)


def cells(table, method):
    return table[table["method"] == method].set_index("dataset")


def test_every_number_is_scipys_and_the_average_leaves_out_what_it_should():
    old, new = np.random.default_rng(0).normal([[[70]], [[72]]], size=(2, 4, 5))
    accs = {name: dict(zip("abcd", own, strict=True)) for name, own in {"A": old, "B": new}.items()}
    found = cells(table_of(accs, averaged=["a", "b", "c"]), "B")
    pairs = {name: (accs["B"][name], accs["A"][name]) for name in "abcd"}
    for name, (own, other) in (pairs | {"average": (new[:3].mean(0), old[:3].mean(0))}).items():
        test = stats.ttest_rel(own, other)
        expected = [own.mean(), own.std(ddof=1), (own - other).mean(), *test.confidence_interval()]
        columns = ["acc", "acc_std", "acc_difference", "acc_low", "acc_high"]
        assert found.loc[name, columns].tolist() == pytest.approx(expected, abs=0.005)
        assert found.loc[name, "ami_difference"] == pytest.approx(expected[2] / 4, abs=0.005)
        assert found.loc[name, "acc_p"] == pytest.approx(test.pvalue, rel=0.005)
    average, least = found.loc["average"], found.loc[found["acc_p"][1:].idxmin()]
    across = stats.ttest_rel(new[:3].mean(1), old[:3].mean(1))
    assert average["acc_p_datasets"] == pytest.approx(across.pvalue, rel=0.005)
    assert average["acc_low_datasets"] == pytest.approx(across.confidence_interval()[0], abs=0.005)
    # The average is a family of its own, and the reference is no test.
    assert average["acc_p_holm"] == average["acc_p"]
    assert least["acc_p_holm"] == pytest.approx(4 * least["acc_p"], rel=0.01)


@pytest.mark.parametrize("n_seeds", [1, 3])
def test_one_seed_or_rows_that_draw_nothing_are_tested_over_datasets_alone(n_seeds):
    accs = {"A": {"a": 50.1, "b": 60.2}, "B": {"a": 51.1, "b": 63.2}}
    table = table_of({row: {d: [x] * n_seeds for d, x in own.items()} for row, own in accs.items()})
    assert table[["acc_low", "acc_high", "acc_p", "acc_p_holm"]].isna().all(axis=None)
    # The differences are 1 and 3, and Student's t at one degree of freedom is 12.71.
    average = cells(table, "B").loc["average"]
    assert average[["acc_difference", "acc_high_datasets"]].tolist() == [2, 14.71]
    assert "A dash stands for no test" in pair_as_latex(table)


def test_a_tiny_p_value_is_not_rounded_to_zero():
    table = table_of({"A": {"a": [50] * 5}, "B": {"a": [70, 70.1, 70, 70.1, 70]}})
    assert 0 < cells(table, "B").loc["a", "acc_p_holm"] < 1e-9
    assert r"$<0.001$ \\" in pair_as_latex(table)


def test_a_row_with_anothers_very_scores_says_so():
    table = table_of({"A": {"a": [1, 2]}, "B": {"a": [3, 5]}, "C": {"a": [3, 5]}})
    assert table["same_as"].fillna("").tolist() == ["", "", "B"] * 2
    assert r"C$^\dagger$ & " in sweep_as_latex(table, "s")


def test_the_first_columns_are_the_row_its_settings_and_the_differences():
    accs = {"A": {"a": [1], "b": [2]}, "A@s@1": {"a": [2], "b": [2]}}
    rows = rows_of(accs, [{"gmm.floor": "1"}, {"gmm.floor": "2"}])
    rows[0]["ran"]["b"] = {"gmm.floor": "3"}
    table = comparison_table(scores_of(accs), rows, [])
    assert " ".join(table.columns[:13]) == (
        "method variant gmm.floor dataset n_seeds acc acc_difference acc_low acc_high "
        "nmi nmi_difference nmi_low nmi_high"
    )
    assert table["gmm.floor"].tolist() == ["per dataset", "2", "1", "2", "3", "2"]


def test_scores_that_were_stored_without_ami_are_compared_by_the_rest():
    accs = {"A": {"a": [1, 2]}, "B": {"a": [3, 5]}}
    table = comparison_table(scores_of(accs).drop(columns="ami"), rows_of(accs), [])
    assert table["ami_p"].isna().all()
    assert table["nmi_p"].notna().any()
    assert "AMI" not in pair_as_latex(table)
    assert len(draw_pair(table).axes) == 2


@pytest.fixture
def odd_table():
    accs = {"A_B": {"my_set": [50, 50], "b": [1, 2]}, "A_B@s@1": {"my_set": [51, 53], "b": [1, 2]}}
    settings = [{"encoder.template": text} for text in ("[X]", r"50% & #{$\^~ [X]")]
    return table_of(accs, settings, ["my_set"])


def test_latex_has_the_settings_and_the_test_and_no_bare_special_sign(odd_table):
    latex = sweep_as_latex(odd_table, "my_sweep")
    assert r"The sweep my\_sweep, on my\_set" in latex
    assert r"A\_B & [X] & $50.0 \pm 0.0$ & reference &  &  \\" in latex
    # t is 2 at one degree of freedom, so p is 1 − 2 arctan(2) ÷ π.
    assert (
        r"A\_B & 50\% \& \#\{\$\textbackslash{}\textasciicircum{}\textasciitilde{} [X] & "
        r"$52.0 \pm 1.4$ & $+2.0$ & $[-10.7, +14.7]$ & $0.295$ \\"
    ) in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on the PATH")
def test_latex_compiles(odd_table, tmp_path):
    floats = sweep_as_latex(odd_table, "my_sweep") + pair_as_latex(odd_table)
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(start + floats + r"\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def picture(settings, accs):
    names = ["A", *(f"A@s@{index}" for index in range(len(accs) - 1))]
    accs = {name: {"a": [acc]} for name, acc in zip(names, accs, strict=True)}
    return draw_sweep(table_of(accs, settings), rows_of(accs, settings), "s")


@pytest.mark.parametrize(
    ("base_fixed", "expected"),
    [("on", [[0.1, 30], [1, 10], [10, 20]]), ("off", [[0.1, 30], [10, 20]])],
)
def test_a_curve_goes_through_base_only_where_that_differs_in_nothing_else(base_fixed, expected):
    values = [("1", base_fixed), ("10", "on"), ("0.1", "on")]
    figure = picture([{"a.x": x, "a.fixed": fixed} for x, fixed in values], [10, 20, 30])
    np.testing.assert_allclose(figure.axes[0].lines[0].get_xydata(), expected)
    assert figure.axes[0].get_xscale() == "log"
    assert figure.get_suptitle() == "Sweep: s, a.fixed = on"


def test_a_heat_map_puts_each_difference_at_its_two_values():
    values = [("5", "u"), ("10", "u"), ("10", "v"), ("2", "u"), ("2", "v")]
    panel = picture([{"a.x": x, "a.y": y} for x, y in values], [10, 11, 12, 13, 14]).axes[0]
    assert [label.get_text() for label in panel.get_yticklabels()] == ["2", "10"]
    assert panel.images[0].get_array().tolist() == [[3, 4], [1, 2]]


def test_other_points_are_listed_by_what_they_change():
    settings = [{"a.x": x, "a.y": y} for x, y in [("1", "u"), ("2", "u"), ("1", "$")]]
    panel = picture(settings, [10, 11, 8]).axes[0]
    assert [label.get_text() for label in panel.get_yticklabels()] == ["A\na.x = 2", "A\na.y = $"]
    assert panel.containers[0].lines[0].get_xdata().tolist() == [1, -2]
