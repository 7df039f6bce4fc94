import numpy as np
import pyarrow as pa
import pytest

from ceil.experiments.real import real_table, score_run
from ceil.experiments.tables import write_table


@pytest.mark.parametrize(("given_k", "at_true_k"), [(2, 75), (3, np.nan)])
def test_the_best_level_is_one_that_was_found_with_no_k(given_k, at_true_k, tmp_path):
    levels = {"chosen": [0, 1, 2, -1], "themes": [0, 1, 0, 1], "true_k": [0, 0, 0, 1]}
    write_table(tmp_path / "fit", pa.table({"id": range(4), **levels}), k=given_k)
    write_table(tmp_path / "truth", pa.table({"label": list("aabb")}))
    scores = score_run(tmp_path / "fit", tmp_path / "truth")
    assert [scores[key] for key in ("classes", "k", "acc", "acc_best_level")] == [2, 3, 50, 50]
    np.testing.assert_equal(scores["acc_true_k"], at_true_k)


def test_only_a_method_that_ran_on_every_dataset_has_an_average():
    runs = [("a", "prepared", "ceil", 10), ("a", "prepared", "ceil", 30)]
    runs += [("a", "prepared", "teacher", 90), ("b", "upstream", "ceil", 60)]
    keys = ["dataset", "sample", "method", "acc"]
    table = real_table([dict(zip(keys, run, strict=True)) for run in runs])
    assert table["acc"].tolist() == [20, 90, 60, 40]
    assert table.iloc[-1].tolist() == ["average", "prepared and upstream", "ceil", 40]
