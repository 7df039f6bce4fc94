from ceil.review.rows import Rows


def test_given_labels_stand_until_a_decision_overrules_them():
    texts = ["a", "a", "b", "b", "c", "d", None]
    rows = Rows(None, texts, ["A", None, "B", "Other", "C", "D", "Blank"])
    assert rows.known == {"a": "A", "c": "C", "d": "D"}
    assert rows.labels({"c": None, "d": "New"}) == ["A", "A", "B", "Other", None, "New", "Blank"]
