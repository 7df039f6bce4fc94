"""A saved model's settings may name code, which only its user may allow to run."""

import json
import sys

import pytest
import tiny
from command import ceil
from sklearn.base import clone
from workshop import write_rows

from ceil import CEIL, CeilError
from ceil.base.own import OWN_KEYS


@pytest.fixture
def saved(tiny_model, tmp_path, monkeypatch):
    """A results folder whose model names `planted.run` for the stages that it is given."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "planted", raising=False)
    (tmp_path / "planted.py").write_text("def run(*given):\n    raise OSError('It ran.')\n")
    write_rows("in.csv", [[text] for text in tiny.TEXTS], ["text"])
    ceil("cluster", "in.csv", "-k", 3, "--out", "out", "--model", tiny_model)

    def naming(*stages):
        path = tmp_path / "out/model/model.json"
        about = json.loads(path.read_bytes())
        settings = {stage: {OWN_KEYS[stage]: "planted.run"} for stage in stages}
        about["parameters"] |= {"method": "GMM_CEIL", "settings": settings}
        path.write_text(json.dumps(about))
        return path.parent

    yield naming
    sys.modules.pop("planted", None)


def test_using_a_saved_model_imports_nothing_that_it_names(saved):
    folder = saved(*OWN_KEYS)
    model = CEIL.load(folder)
    assert model.predict(tiny.TEXTS).tolist() == model.labels_.tolist()
    write_rows("new.csv", [[f"about {text}"] for text in tiny.TEXTS[:9]], ["text"])
    ceil("predict", folder, "new.csv", "--out", "predicted")
    ceil("update", "out", "new.csv", "--out", "updated")
    ceil("suggest", "out", "-n", 2)
    assert "planted" not in sys.modules
    assert CEIL.load("updated/model").settings["filter"] == {"method": "planted.run"}


@pytest.mark.parametrize("stage", OWN_KEYS)
def test_a_new_fit_says_which_code_it_may_not_run(saved, stage):
    model = CEIL.load(saved(stage))
    for estimator in (model, clone(model)):
        with pytest.raises(CeilError, match=rf"{stage}\.\w+ names the code planted.run.*trust_"):
            estimator.fit(tiny.TEXTS)
    assert model.set_params(method="KMEANS").fit(tiny.TEXTS).n_clusters_ == 3
    assert "planted" not in sys.modules


@pytest.mark.slow
def test_a_trusted_model_runs_its_code_in_a_new_fit(saved):
    with pytest.raises(OSError, match="It ran"):
        CEIL.load(saved("filter"), trust_remote_code=True).fit(tiny.TEXTS)
