import pandas as pd
import pytest
from workshop import Workshop

pytestmark = pytest.mark.slow


def test_a_full_audit_is_exact_and_only_ceils_count_is_off(tiny_model, tmp_path):
    own = {"answers": 0, "rows": 1000, "draws": 2}
    Workshop(tmp_path, tiny_model, audit=own).run("results/audit.csv", cores=1)
    table = pd.read_csv(tmp_path / "results/audit.csv").set_index(["dataset", "method"]).loc["tiny"]
    assert table["worst_error"].round().tolist() == [0, 0, 33]
    assert table.loc["ceil audit"].filter(like="hold").dropna().tolist() == [100] * 4
    assert (tmp_path / "results/audit.png").stat().st_size > 10_000
