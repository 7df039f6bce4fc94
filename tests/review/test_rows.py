import pyarrow as pa

from ceil.review.journal import Label, Unlabel, Verdict
from ceil.review.rows import Rows


def test_given_labels_count_as_in_a_fit_until_a_decision_overrules_them():
    texts = ["a", "a", "b", "b", "c", "d", None, "e", "e", "e"]
    given = ["A", None, "B", "Other", "C", "D", "Blank", "E", "Rare", "E"]
    rows = Rows(pa.table({"text": texts}), texts, given)
    assert rows.known == {text: Verdict(text.upper()) for text in "acde"}
    decisions = [
        Unlabel(id="1", do="clear", texts=["c"]),
        Label(id="2", do="label", label="New", texts=["d"]),
    ]
    labels = rows.labels(rows.verdicts(decisions))
    assert labels == ["A", "A", None, None, None, "New", None, "E", "E", "E"]


def test_marks_pass_from_one_export_to_the_next_review_and_never_go_stale():
    texts = ["a", "b", "c", "d"]
    first = Rows(pa.table({"text": texts}), texts, [None] * 4)
    assert first.labelled({"a": Verdict("A")})[0].column_names == ["text", "reviewed_label"]
    verdicts = {"a": Verdict("A"), "b": Verdict(stray=True), "c": Verdict("C", alone=True)}
    table = first.labelled(verdicts)[0]
    second = Rows(table, texts, table["reviewed_label"].to_pylist())
    assert second.known == verdicts
    assert Rows(table, texts, [None, "Typed", None, None]).known == {
        "b": Verdict("Typed", alone=True)
    }
    cleared = second.verdicts([Unlabel(id="1", do="clear", texts=texts)])
    assert second.labelled(cleared)[0]["reviewed_as"].null_count == 4
