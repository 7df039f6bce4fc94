import json

import pandas as pd
import pytest
import tiny
from workshop import Workshop

from ceil import CEIL
from ceil.base.files import checksum
from ceil.base.metrics import score_clusters
from ceil.experiments.recorded import Recording, key

pytestmark = pytest.mark.slow


def test_the_table_is_the_estimators_and_says_which_sample(tiny_model, tmp_path, monkeypatch):
    prepared = tmp_path / "data/real/tiny.tsv"
    prepared.parent.mkdir(parents=True)
    rows = pd.DataFrame({"label": tiny.LABELS, "text": tiny.TEXTS})
    rows[:40].to_csv(prepared, sep="\t", index=False)
    labels = dict(zip(map(key, tiny.TEXTS), tiny.LABELS, strict=True))
    names = dict.fromkeys(tiny.LABELS[:40], "")
    (tmp_path / "replies").mkdir()
    recording = Recording(question="?", model="m", categories=names, rounds=[labels])
    (tmp_path / "replies/tiny.json").write_text(recording.model_dump_json())
    columns = {"text": "text", "label": "label"}
    entry = columns | {"file": "real/tiny.tsv", "sha256": checksum(prepared), "raw": True, "k": 3}
    entry["upstream"] = columns | {"urls": [(tmp_path / "tiny.csv").as_uri()]}
    workshop = Workshop(tmp_path, tiny_model, catalog={"tiny": entry}, peers=["ward"])

    def built():
        workshop.run("results/real.csv", cores=1)
        table = pd.read_csv(tmp_path / "results/real.csv").query("dataset == 'tiny'")
        return table.set_index("method")

    monkeypatch.delenv("CEIL_DATA", raising=False)
    table = built()
    assert table["sample"].to_dict() == {"ceil": "upstream", "ward": "upstream"}
    assert table.loc["ward", "k"] == 5
    for column, k in {"acc": None, "acc_true_k": 3}.items():
        scores = score_clusters(tiny.LABELS, CEIL(k, model=tiny_model).fit_predict(tiny.TEXTS))
        assert table.loc["ceil", column] == pytest.approx(100 * scores["acc"], abs=0.01)
    assert not workshop.pending("results/real.csv")

    monkeypatch.setenv("CEIL_DATA", str(tmp_path / "data"))
    table = built()
    assert table.loc["teacher", ["sample", "classes", "acc"]].tolist() == ["prepared", 2, 100]
    facts = json.loads((tmp_path / "results/real.provenance.json").read_text())
    assert facts["data"] == {"tiny": entry["sha256"]}

    monkeypatch.delenv("CEIL_DATA")
    assert not workshop.pending("results/real.csv")
