"""An audit through the estimator: what is drawn, what it says, and what it outlasts."""

import copy

import numpy as np
import pandas as pd
import pytest
import tiny
from words import Words, survey

from ceil import CEIL, CeilError, CeilWarning

pytestmark = pytest.mark.filterwarnings("ignore:ceil saw no sign")
TEXTS = [text for subject in tiny.SUBJECTS for text in survey(0, **{subject: 100})]
COUNTED = np.repeat(["A", "B", "C"], 100)
#: Every other row of ceil's B is A.
TRUTH = np.where((COUNTED == "B") & (np.arange(300) % 2 == 0), "A", COUNTED)


@pytest.fixture(scope="module")
def fitted():
    model = CEIL(3, model=Words()).fit([*TEXTS, "", "n/a"])
    return model.edit(dict(zip(model.labels_[[0, 100, 200]].tolist(), "ABC", strict=True)))


@pytest.fixture
def model(fitted):
    return copy.copy(fitted)


def audit(model, n, truth=TRUTH):
    drawn = model.audit(n)
    labels = [truth[row] if row < len(truth) else "no answer" for row in drawn.index]
    return model.audit(answers=drawn.assign(label=labels)).set_index("name")


def test_a_full_audit_gives_the_true_shares_and_each_clusters_errors(model):
    shares = audit(model, 400).loc[["A", "B", "C"]]
    assert shares["counted"].tolist() == pytest.approx([1 / 3] * 3)
    assert shares["share"].tolist() == pytest.approx([1 / 2, 1 / 6, 1 / 3])
    assert shares["audited"].tolist() == [301] * 3
    summary = model.summary().set_index("name").loc[["A", "B", "C"]]
    assert summary["precision"].tolist() == pytest.approx([1, 0.5, 1])
    assert summary["recall"].tolist() == pytest.approx([2 / 3, 1, 1])
    assert summary["mistaken_for"].tolist() == ["B", "", ""]


def test_weights_and_segments_and_themes_follow(model):
    audit(model, 400)
    model.edit(themes=dict(zip(model.labels_[[0, 100, 200]].tolist(), "XXY", strict=True)))
    weights, shops = [*np.where(TRUTH == "B", 6, 1), 1, 1], ["a"] * 150 + ["b"] * 152
    shares = model.shares(shops, weights=weights).set_index(["value", "name"])["share"]
    assert shares["", "B"] == pytest.approx(300 / 550)
    assert shares["a", "A"] == pytest.approx(125 / 275)
    themes = model.shares(themes=True).set_index("name")
    assert themes["share"].to_dict() == pytest.approx({"X": 2 / 3, "Y": 1 / 3})
    differences = model.differences(shops).set_index("name")
    assert differences["clear"].to_dict() == {"A": True, "B": False, "C": True}


def test_a_verdict_that_only_ceils_errors_make_is_not_borne_out(model):
    audit(model, 400, np.where(COUNTED == "C", "C", np.tile(["A", "B"], 150)))
    shops = [*np.where(np.arange(300) % 100 < np.repeat([90, 10, 90], 100), "a", "b"), "a", "a"]
    found = model.breakdown(shops).query("value == 'b'").set_index("name")
    assert (found["verdict"]["A"], found["audit"]["A"]) == ("low", "not borne out")
    assert (found["verdict"]["C"], found["audit"]["C"]) == ("low", "borne out")


def test_batches_never_overlap_and_copies_and_non_answers_are_drawn():
    model = CEIL(3, model=Words()).fit([*TEXTS[::3], *[TEXTS[0]] * 100, "n/a", None])
    first, second = model.audit(60), model.audit(141)
    assert sorted([*first.index, *second.index]) == list(range(201))
    assert first.columns.tolist() == ["text", "label"]
    assert 20 < (first["text"] == TEXTS[0]).sum() < 40


def test_rows_after_the_last_label_are_not_skipped_and_a_blank_erases_none(model):
    drawn = model.audit(50).drop(index=301, errors="ignore")
    labels = [*TRUTH[drawn.index[:20]], *[None] * (len(drawn) - 20)]
    labels[3] = None
    model.audit(answers=drawn.assign(label=labels)[::-1])
    with pytest.warns(CeilWarning, match="keep their earlier labels"):
        assert model.audit(answers=drawn)["audited"][0] == 19
    assert "Skipped in the audit: 1 of 20" in model.report().contents.counts.audited.remarks[0]


def test_a_label_that_names_no_cluster_is_its_own_until_one_has_that_name(model):
    truth = np.where(np.arange(300) >= 270, "Odd", TRUTH)
    with pytest.warns(CeilWarning, match=r"name no cluster.*'Odd' \(30\)"):
        odd = audit(model, 400, truth).loc["Odd"]
    assert (odd["cluster"], odd["counted"], odd["share"]) == (-1, 0, pytest.approx(0.1))
    shares = model.edit(recodes={299: "odd"}).shares()
    assert shares.query("cluster == 3")["share"].tolist() == pytest.approx([0.1])
    assert model.undo().shares()["cluster"].tolist() == [0, 1, 2, -1]


def test_an_audit_outlasts_swapped_names_merges_undoing_and_saving(model, tmp_path):
    before, (a, b) = audit(model, 100)["share"], model.labels_[[0, 100]].tolist()
    swapped = model.edit({a: "B", b: "A"}).shares().set_index("name")["share"]
    assert swapped[["B", "A"]].tolist() == before[["A", "B"]].tolist()
    merged = model.edit({a: "Both", b: "Both"}).shares().set_index("name")["share"]
    assert merged["Both"] == pytest.approx(2 / 3, abs=0.01)
    model.save(tmp_path)
    loaded = CEIL.load(tmp_path, model=Words()).undo().undo()
    pd.testing.assert_series_equal(loaded.shares().set_index("name")["share"], before)


def test_audited_rows_never_teach_and_correcting_them_flatters_nothing(model):
    labels, before = model.labels_, audit(model, 100)
    rows = [own.row for own in model.codebook_.codebook.audit if own.row < 300]
    assert model.labels_.tolist() == labels.tolist()
    assert not set(model.suggest(n=300).index) & set(rows)
    with pytest.raises(CeilError, match="rows of the audit"):
        model.learn(known_labels={row: TRUTH[row] for row in rows})
    wrong = [row for row in rows if TRUTH[row] != COUNTED[row]]
    model.edit(recodes=dict.fromkeys(wrong, "A")).learn()
    assert np.flatnonzero(model.labels_ != labels).tolist() == sorted(wrong)
    columns = ["share", "low", "high"]
    pd.testing.assert_frame_equal(model.shares().set_index("name")[columns], before[columns])


def test_fixing_every_wrong_row_afterwards_changes_no_corrected_share(model):
    before = audit(model, 100)
    model.edit(recodes=dict.fromkeys(np.flatnonzero(TRUTH != COUNTED).tolist(), "A"))
    shares, columns = model.shares().set_index("name"), ["share", "low", "high"]
    assert shares["counted"]["A"] == 0.5
    pd.testing.assert_frame_equal(shares[columns], before[columns])


def test_labels_follow_a_cluster_that_learning_empties():
    model = CEIL(3, model=Words()).fit(TEXTS)
    audit(model, 100, np.array(model.names_)[model.labels_])
    asked = model.suggest(n=40).index
    model.learn(known_labels={row: "C" if row >= 200 else "AB" for row in asked})
    shares = model.shares().set_index("name")["share"]
    assert shares.to_dict() == pytest.approx({"AB": 2 / 3, "C": 1 / 3}, abs=0.01)


def test_the_labels_of_an_undone_merge_stand_apart_until_they_are_given_again(model):
    model.edit({int(model.labels_[100]): "A"})
    audit(model, 400, np.where(COUNTED == "C", "C", "A"))
    assert "A (as merged)" in model.undo().shares()["name"].tolist()
    shares = model.audit(answers=dict(enumerate(COUNTED.tolist())))
    assert shares["share"].tolist() == pytest.approx([1 / 3] * 3)


def test_a_filtered_file_is_no_random_sample(model):
    drawn = model.audit(200)
    rows = [row for row in drawn.index if row < 300 and TRUTH[row] == "A"]
    shares = model.audit(answers=dict.fromkeys(rows, "A")).set_index("name")
    assert shares["low"]["A"] < 0.5
    assert shares["high"]["C"] > 1 / 3


def test_a_label_is_taken_back_by_a_dash(model):
    audit(model, 400)
    with pytest.warns(CeilWarning, match="keep their earlier labels"):
        assert model.audit(answers={0: "-", 1: None, 2: "NA"})["audited"][0] == 300


def test_waves_on_two_scales_are_refused(model):
    model.update([*TEXTS, "", "n/a", *survey(1, billing=30)])
    with pytest.raises(CeilError, match="2,500 times as large in wave 2"):
        model.summary(weights=[1] * 302 + [2500] * 30)


def test_a_new_wave_is_unknown_until_it_has_its_own_draw(model):
    audit(model, 150)
    model.update([*TEXTS, "", "n/a", *survey(1, billing=300)], source="May")
    assert model.sources_[[301, 302]].tolist() == ["wave 1", "May"]
    with pytest.warns(CeilWarning, match="draw of their own: May"):
        shares = model.shares().set_index(["value", "name"])
    assert shares.loc[("May", "A"), ["low", "high", "audited"]].tolist() == [0, 1, 0]
    assert shares["high"]["", "C"] > 0.6
    drawn = model.audit(40)
    assert drawn.index.min() >= 302
    shares = model.audit(answers=drawn.assign(label="A")).set_index(["value", "name"])
    assert shares["share"]["", "A"] == pytest.approx(0.75, abs=0.03)
    assert model.differences().query("name == 'A'")["clear"].tolist() == [True]


def test_rows_of_ones_own_choosing_count_only_if_they_look_random(model):
    with pytest.raises(CeilError, match="no random sample"):
        model.audit(answers={row: TRUTH[row] for row in range(100, 160)})
    rows = np.random.default_rng(0).choice(300, 60, replace=False).tolist()
    assert model.audit(answers={row: TRUTH[row] for row in rows})["audited"][0] == 60
    extra = min(set(range(300)) - set(rows))
    with pytest.warns(CeilWarning, match="not drawn"):
        shares = model.audit(answers={row: TRUTH[row] for row in [*rows, extra]})
    assert shares["audited"][0] == 60


def test_a_themes_share_is_the_sum_of_its_clusters(model):
    audit(model, 60)
    model.edit(themes=dict(zip(model.labels_[[0, 100, 200]].tolist(), "XXY", strict=True)))
    clusters, themes = (model.shares(themes=own).set_index("name") for own in (False, True))
    assert themes.loc["X", "share"] == pytest.approx(clusters.loc[["A", "B"], "share"].sum())
    assert themes["share"].between(themes["low"], themes["high"]).all()
