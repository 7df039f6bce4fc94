import pandas as pd
import pytest
import tiny
from workshop import Workshop

from ceil.experiments.recorded import Recording, key

pytestmark = pytest.mark.slow


def test_a_recorded_teacher_is_replayed_and_what_it_lacks_is_counted(tiny_model, tmp_path):
    labels = {key(text): "A" if row < 40 else "B" for row, text in enumerate(tiny.TEXTS[:-1])}
    recording = Recording(question="?", model="m", categories={"A": "", "B": ""}, rounds=[labels])
    (tmp_path / "replies").mkdir()
    (tmp_path / "replies/tiny.json").write_text(recording.model_dump_json())
    Workshop(tmp_path, tiny_model).run("results/teacher.csv", cores=1)
    row = pd.read_csv(tmp_path / "results/teacher.csv").iloc[0]
    assert row[["teacher", "unrecorded", "k_taught", "acc_taught"]].tolist() == ["m", 1, 2, 66.67]
