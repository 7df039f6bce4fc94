import json
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
import tiny
import torch
from safetensors.numpy import load_file
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ceil import CEIL, CeilError, CeilWarning
from ceil.base.metrics import score_clusters
from ceil.cluster.methods import MODEL_METHODS

NEW = ["refund invoice payment", "courier parcel tracking", "password username login"]
SPANISH = [
    "No he recibido mi pedido todavía y quiero saber dónde está",
    "El paquete llegó roto y necesito que me devuelvan el dinero",
    "No puedo entrar en mi cuenta porque olvidé la contraseña",
    "Me han cobrado dos veces la misma factura este mes",
]


@pytest.fixture(scope="module")
def make(tiny_model):
    def estimator(k=3, **options):
        loop = {"n_iterations": 1} if str(options.get("method")).endswith("_CEIL") else {}
        return CEIL(k, **{"model": tiny_model} | loop | options)

    return estimator


@pytest.fixture(scope="module")
def fitted(make):
    return make().fit(tiny.TEXTS)


@pytest.mark.parametrize("method", MODEL_METHODS)
def test_every_method_fits_predicts_and_survives_saving(make, method, tmp_path):
    model = make(method=method).fit(tiny.TEXTS)
    assert score_clusters(tiny.LABELS, model.labels_)["acc"] > 0.9
    model.save(tmp_path)
    loaded = CEIL.load(tmp_path)
    for each in (model, loaded):
        np.testing.assert_array_equal(each.predict(tiny.TEXTS), model.labels_)
        np.testing.assert_array_equal(each.predict(NEW), model.labels_[::20])
    np.testing.assert_array_equal(loaded.labels_, model.labels_)
    np.testing.assert_array_equal(loaded.transform(NEW), model.transform(NEW))
    assert (loaded.keywords_, loaded.history_) == (model.keywords_, model.history_)
    assert loaded.get_params() == model.get_params()


def test_a_random_state_may_be_numpys_and_the_model_still_saves(make, tmp_path):
    first, again, other = (
        make(12, method="KMEANS", random_state=np.random.RandomState(seed)).fit(tiny.TEXTS)
        for seed in (0, 0, 1)
    )
    assert first.labels_.tolist() == again.labels_.tolist() != other.labels_.tolist()
    first.save(tmp_path)
    assert CEIL.load(tmp_path).random_state is None


def test_an_accepted_iteration_is_what_predicts_and_is_saved(make, monkeypatch, tmp_path):
    scores = iter([0.1, 0.2, 0.15])
    monkeypatch.setattr("ceil.cluster.graph.score", lambda *arguments: next(scores))
    make(method="GRAPH_CEIL", n_iterations=4).fit(tiny.TEXTS).save(tmp_path)
    model, frozen = CEIL.load(tmp_path), make(method="GRAPH").fit(tiny.TEXTS)
    assert [entry["accepted"] for entry in model.history_] == [True, True, False]
    assert np.abs(model.transform(NEW) - frozen.transform(NEW)).max() > 0.01
    np.testing.assert_array_equal(model.predict(NEW), model.labels_[::20])


def test_one_text_makes_one_cluster(make):
    assert make(1).fit_predict(["my parcel"] * 2).tolist() == [0, 0]


def test_texts_that_look_the_same_are_the_same(make, fitted):
    disguised = [f"\ufeff{text.replace(' ', chr(0xA0))}\r\n" for text in tiny.TEXTS]
    np.testing.assert_array_equal(make().fit(disguised).confidence_, fitted.confidence_)


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_model_trained_on_an_accelerator_predicts_on_the_cpu(make, device, tmp_path):
    if not getattr(torch, device).is_available():
        pytest.skip(f"This machine has no {device} device.")
    model = make(method="CDCC_CEIL", device=device).fit(tiny.TEXTS)
    assert score_clusters(tiny.LABELS, model.labels_)["acc"] > 0.9
    model.save(tmp_path)
    on_cpu = CEIL.load(tmp_path).set_params(device="cpu")
    np.testing.assert_array_equal(on_cpu.predict(NEW), model.labels_[::20])


def test_with_no_k_it_is_chosen(make):
    assert make(None).fit(tiny.TEXTS).n_clusters_ in {3, 4, 5, 6}


def test_it_clones_pickles_and_works_in_pipelines(make, fitted):
    with pytest.raises(NotFittedError):
        clone(fitted).predict(NEW)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(fitted)).predict(NEW), fitted.predict(NEW)
    )
    last = make_pipeline(FunctionTransformer(list), clone(fitted))
    np.testing.assert_array_equal(last.fit_predict(tiny.TEXTS), fitted.labels_)
    first = make_pipeline(clone(fitted), LogisticRegression()).fit(tiny.TEXTS, tiny.LABELS)
    assert first.predict(NEW).tolist() == ["billing", "delivery", "login"]


def test_transform_gives_the_tuned_encoders_vectors(make):
    frozen, tuned = (
        make(method="GMM_CEIL", n_iterations=n).fit_transform(iter(tiny.TEXTS)) for n in (0, 1)
    )
    assert tuned.shape == (60, 32)
    assert np.abs(tuned - frozen).max() > 0.01


@pytest.mark.parametrize(
    "form",
    [
        lambda texts: pd.Series(texts, index=range(600, 0, -10)),
        lambda texts: pd.DataFrame({"text": texts}),
        np.array,
        lambda texts: (text for text in texts),
    ],
)
def test_any_sequence_of_texts_is_as_a_list(make, fitted, form):
    np.testing.assert_array_equal(make().fit_predict(form(tiny.TEXTS)), fitted.labels_)


def test_the_order_of_the_texts_changes_nothing(make, fitted):
    np.testing.assert_array_equal(make().fit_predict(tiny.TEXTS[::-1]), fitted.labels_[::-1])


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("one text", {}, "single string"),
        ([["a", "b"]], {}, "Item 0 is list"),
        (np.array([["a", "b"]]), {}, "one column"),
        (["a", "b"], {}, "3 clusters need .* only 2"),
        (["same"] * 9, {}, "3 clusters need .* only 1"),
        ([], {"k": None}, "only 0"),
        (NEW, {"k": 2.5}, "n_clusters must be a whole number"),
        (NEW, {"method": "DEC"}, "unknown method 'DEC'"),
        (NEW, {"settings": {"filter": {"x": 1}}}, r"filter\.x: unknown key"),
    ],
)
def test_bad_input_is_refused_with_its_cause(make, texts, options, message):
    with pytest.raises(CeilError, match=message):
        make(**options).fit(texts)


def test_rows_with_no_text_stay_as_minus_one_with_one_warning(make, fitted):
    with pytest.warns(CeilWarning, match="4 rows have no text") as caught:
        model = make().fit([None, " ", *tiny.TEXTS, np.nan, pd.NA])
    assert len(caught) == 1
    assert model.labels_.tolist() == [-1, -1, *fitted.labels_, -1, -1]
    assert all(
        model.labels_[rows].tolist() == [i] * len(rows) for i, rows in enumerate(model.typical_)
    )
    with pytest.warns(CeilWarning, match="1 row has"):
        assert model.predict([""]).tolist() == [-1]
    assert model.transform([]).shape == (0, 32)


def test_duplicates_share_a_cluster_are_encoded_once_and_count_towards_its_size(make, tmp_path):
    labels = make(cache_dir=tmp_path).fit_predict(tiny.TEXTS + tiny.TEXTS[-1:] * 30)
    assert set(labels[59:]) == {0}
    # Another entry holds the candidates for names.
    assert 60 in [len(load_file(path)["vectors"]) for path in tmp_path.glob("*/*.safetensors")]


def test_stop_words_digits_and_emoji_are_clustered_and_named(make):
    model = make().fit(["the and of", "of the", "007", "12345", "42", "🙂", "🎉🎉 !", "\ud83d"])
    assert set(model.labels_) == {0, 1, 2}
    assert len(set(filter(None, model.names_))) == 3


def test_long_texts_are_cut_with_one_warning(make):
    with pytest.warns(CeilWarning, match="2 of 62 distinct texts had to be cut") as caught:
        make().fit([*tiny.TEXTS, "my parcel " * 500, "my invoice " * 500])
    assert len(caught) == 1


def test_other_languages_take_the_multilingual_encoder_aloud(make, tiny_model):
    model = make(2, model=None, settings={"encoder": {"multilingual_model": tiny_model}})
    with pytest.warns(CeilWarning) as caught:
        model.fit(SPANISH)
    assert f"multilingual {tiny_model}" in str(caught[0].message)


def test_a_named_english_encoder_is_kept_for_other_languages_with_a_warning(make):
    with pytest.warns(CeilWarning) as caught:
        make(2).fit(SPANISH)
    assert any("seems to know only English" in str(each.message) for each in caught)


def test_a_new_non_answer_is_flagged_under_its_own_label(fitted):
    found = fitted.assign(
        pd.Series(["my invoice refund charge is lost", "? ! ?"], index=["a", "b"])
    )
    assert found["outlier"].to_dict() == {"a": False, "b": True}
    assert found["cluster_name"]["a"] == fitted.names_[fitted.labels_[0]]


def test_known_clusters_keep_the_users_names_and_no_other_takes_one(make, fitted, tmp_path):
    taken = fitted.names_[fitted.labels_[40]].upper()
    labels = ["007"] * 2 + [None] * 18 + [taken] * 2 + [None] * 38
    make(method="GRAPH").fit(tiny.TEXTS, known_labels=labels).save(tmp_path)
    names = CEIL.load(tmp_path).assign(NEW)["cluster_name"].tolist()
    assert names[:2] == ["007", taken]
    assert names[2].upper() not in {"", "007", taken}


@pytest.mark.parametrize("entry", ["fit", "fit_predict", "fit_transform"])
def test_every_way_to_fit_takes_labels_and_pairs(make, entry):
    model, labels = make(method="KMEANS"), [-1] * 59 + [7]
    getattr(model, entry)(
        iter(tiny.TEXTS), known_labels=labels, must_link=[(0, 20)], cannot_link=[(1, 2)]
    )
    found = model.labels_
    assert (model.names_[found[59]], found[0] == found[20], found[1] == found[2]) == ("7", 1, 0)


def test_fewer_clusters_than_known_classes_are_refused(make):
    with pytest.raises(CeilError, match=r"3 classes.*K is 2"):
        make(2).fit(tiny.TEXTS, known_labels=tiny.LABELS)


class TestSavedModel:
    @pytest.fixture
    def folder(self, fitted, tmp_path):
        fitted.save(tmp_path / "model")
        return tmp_path / "model"

    def test_it_is_json_and_safetensors_and_holds_no_text_beyond_its_names(self, folder):
        assert sorted(path.suffix for path in folder.iterdir()) == [".json", ".safetensors"]
        stored = b"".join(path.read_bytes() for path in folder.iterdir())
        assert not any(text.encode() in stored for text in tiny.TEXTS)

    def test_saving_again_replaces_it_and_spares_other_files(self, make, folder):
        (folder / "notes.txt").write_text("mine")
        make(2).fit(tiny.TEXTS).save(folder)
        assert (CEIL.load(folder).n_clusters_, len(list(folder.iterdir()))) == (2, 3)

    def test_one_set_to_a_gpu_loads_on_a_cpu(self, fitted, tmp_path):
        model = pickle.loads(pickle.dumps(fitted))
        model.set_params(device="cuda", settings={"compute": {"device": "cuda"}}).save(tmp_path)
        np.testing.assert_array_equal(CEIL.load(tmp_path).predict(NEW), fitted.predict(NEW))

    def test_a_newer_format_is_refused(self, folder):
        (folder / "model.json").write_text(json.dumps({"format": 99}))
        with pytest.raises(CeilError, match=r"format 99.*Upgrade"):
            CEIL.load(folder)

    def test_damaged_arrays_are_refused(self, folder):
        arrays = next(folder.glob("*.safetensors"))
        arrays.write_bytes(arrays.read_bytes()[:-1] + b"!")
        with pytest.raises(CeilError, match="damaged"):
            CEIL.load(folder)

    def test_a_moved_encoder_is_named_again_and_another_is_refused(
        self, make, tiny_model, tmp_path
    ):
        shutil.copytree(tiny_model, tmp_path / "here")
        model = make(model=tmp_path / "here").fit(tiny.TEXTS)
        model.save(tmp_path / "model")
        expected = model.predict(NEW)
        (tmp_path / "here").rename(tmp_path / "there")
        other = tiny.save_model(tmp_path / "other", seed=1)
        for place, message in {None: "Cannot load .*here", other: "not the encoder"}.items():
            with pytest.raises(CeilError, match=message):
                CEIL.load(tmp_path / "model", model=place).predict(NEW)
        moved = CEIL.load(tmp_path / "model", model=tmp_path / "there")
        np.testing.assert_array_equal(moved.predict(NEW), expected)
