"""A pandas index on the texts is kept, and other pandas arguments meet it by label."""

import numpy as np
import pandas as pd
import pytest
import tiny
from words import SUBJECT_OF, Words

from ceil import CEIL, CeilError

FRAME = pd.DataFrame({"text": tiny.TEXTS})
FRAME["subject"] = [next(filter(None, map(SUBJECT_OF.get, text.split()))) for text in tiny.TEXTS]
FRAME["day"] = pd.Timestamp("2024-01-02") + pd.to_timedelta(FRAME.index, "D")
SHUFFLED = FRAME.sample(frac=1, random_state=0)


def fit(texts, k=3, **known):
    return CEIL(k, model=Words()).fit(texts, **known)


def check_join(table):
    assert FRAME.join(table).groupby("subject")["cluster"].nunique().tolist() == [1, 1, 1]


def test_results_join_the_frame_through_edits_saving_and_updates(tmp_path):
    model = fit(SHUFFLED["text"][:-5]).edit({0: "Mine"})
    assert model.assignments_.index.equals(SHUFFLED.index[:-5])
    check_join(model.update(SHUFFLED["text"]).assignments_)
    model.save(tmp_path)
    check_join(CEIL.load(tmp_path, model=Words()).assignments_)
    model.fit_transform(SHUFFLED[["text"]])
    check_join(model.assignments_)
    assert model.fit(tiny.TEXTS).assignments_.index.equals(FRAME.index)


def test_an_index_of_addresses_is_kept_but_never_saved(tmp_path):
    texts = FRAME["text"].set_axis([f"user{row}@example.com" for row in FRAME.index])
    model = fit(texts)
    assert model.assignments_.index.equals(texts.index)
    model.save(tmp_path)
    model.report(tmp_path / "page.html")
    assert not any(b"example.com" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_column_that_was_made_the_index_stays_out_of_the_report():
    texts = FRAME.assign(phone=447700900000 + FRAME.index).set_index("phone")["text"]
    assert "4477009" not in fit(texts).report()._repr_html_()


def test_labels_groups_and_vectors_in_another_order_meet_their_own_texts():
    model = fit(SHUFFLED["text"], known_labels=FRAME["subject"][::4])
    assert model.assignments_["cluster_name"].tolist() == SHUFFLED["subject"].tolist()
    check_join(fit(SHUFFLED["text"], vectors=pd.DataFrame(Words().encode(tiny.TEXTS))).assignments_)
    model = fit(SHUFFLED["text"], 1, groups=FRAME["subject"])
    check_join(model.assignments_)
    check_join(model.assign(FRAME["text"], groups=SHUFFLED["subject"]))


def test_counts_take_the_whole_frames_columns_for_some_of_its_texts():
    some = SHUFFLED[:-7]
    model = fit(some["text"])
    expected = model.breakdown({"subject": some["subject"].tolist()})
    for by in FRAME["subject"], FRAME[["subject"]], {"subject": FRAME["subject"]}:
        pd.testing.assert_frame_equal(model.breakdown(by), expected)
    pd.testing.assert_frame_equal(model.trends(FRAME["day"]), model.trends(list(some["day"])))
    for texts in None, some["text"][::-1]:
        rows = model.report(columns=FRAME["text"], texts=texts).contents.data()["rows"]
        [column] = rows["columns"]
        assert [column["values"][i] for i in column["codes"]] == list(
            FRAME["text"][rows["numbers"]]
        )
        assert [rows["texts"][i] for i in rows["text"]] == list(FRAME["text"][rows["numbers"]])


def test_suggestions_are_indexed_by_label_and_give_their_position():
    asked = fit(SHUFFLED["text"]).suggest(SHUFFLED["text"], 5)
    assert FRAME["text"][asked.index].tolist() == asked["text"].tolist()
    assert SHUFFLED["text"].iloc[asked["position"]].tolist() == asked["text"].tolist()


def test_an_index_that_cannot_be_matched_goes_by_position_or_is_refused():
    twice = FRAME.set_axis(np.arange(len(FRAME)) % (len(FRAME) // 2))
    model = fit(twice["text"])
    assert model.assignments_.index.equals(twice.index)
    expected = model.breakdown({"subject": twice["subject"].tolist()})
    for by in twice["subject"], FRAME["subject"]:
        pd.testing.assert_frame_equal(model.breakdown(by), expected)
    with pytest.raises(CeilError, match="index of by is not the texts', and repeats"):
        model.breakdown(twice["subject"][::-1])
    with pytest.raises(CeilError, match="index of by lacks the texts' label 0"):
        fit(FRAME["text"][:-1]).breakdown(FRAME["subject"][1:])
