"""Whatever `without_unread` resets must leave a run of the tiny model as it was, to the bit."""

import random
from dataclasses import asdict, fields
from functools import cache
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
import tiny
from sklearn.cluster import AgglomerativeClustering
from torch.nn import functional

from ceil.base.settings import Settings
from ceil.base.validation import parse_settings
from ceil.cluster import Task
from ceil.cluster.methods import METHODS, Method
from ceil.encoding.spec import EncodingSpec
from ceil.experiments.config import Dataset
from ceil.experiments.effective import unread, without_unread
from ceil.train.encoder import EncoderState, encode
from ceil.train.loop import run_loop

ALL_METHODS = METHODS | {"WARD_CEIL": Method.wrapping(AgglomerativeClustering(), loop=True)}
QUICK = {"steps": 3, "batch_size": 16}
#: For each key that leaves others unread, a value that does and one that does not.
CONTRASTIVE = {
    "neighbours": [0, 4],
    "contrast_weight": [0, 1],
    "cluster_weight": [0, 1],
    "projection": [0, 8],
    "loss": [None, None, f"{__name__}.pull_to_centres"],
}
SWITCHES = {
    "compute": {"mixed_precision": [True, False]},
    "encoder": {"prompted": ["auto", True, False], "depth": ["stream", "top", "all"]},
    "sccl": CONTRASTIVE,
    "cdcc": CONTRASTIVE | {"category_weight": [0, 1]},
    "graph": {"refinements": [0, 3]},
    "filter": {"method": ["neighbours", "search", "none", f"{__name__}.drop_last"]},
    "aggregate": {"method": ["spread", "delta", "none"]},
    "verbalize": {"method": ["tfidf", f"{__name__}.first_words"]},
    "classify": {"head": ["prompt", "mlp"], "loss": ["classes", f"{__name__}.hinge"]},
}
#: Where halving or flipping the default gives no other valid value.
ODD_VALUES = {
    "template": "[X] about [MASK] .",
    "layers": 2,
    "theta": 0.99,
    "closeness": 0.05,
    "delta": -1,
    "beta": 0.999,
    "projection": 8,
    "sharpness": 16,
    "features": 4,
    "epochs": 1,
    "rounds": 1,
    "word_vectors": "no such file",
    "frozen": False,
    "prompted": False,
    "parameters": {"unknown": 1},
}


def pull_to_centres(batch):
    return batch.paper_loss - batch.soft.amax(dim=1).mean()


def drop_last(vectors, labels):
    return labels < max(labels.max(), 2)


def first_words(texts, classes, **_):
    return [texts[np.argmax(classes == each)].split() for each in range(classes.max() + 1)]


def hinge(scores, targets):
    return functional.multi_margin_loss(scores, targets)


def odd_value(path):
    stage, key = path.split(".")
    section = getattr(Settings(), stage)
    default, kind = getattr(section, key), {f.name: f.type for f in fields(section)}[key]
    if key in ODD_VALUES:
        return ODD_VALUES[key]
    if path == "classify.loss":
        return "vocabulary"
    if path == "verbalize.method":
        return f"{__name__}.first_words"
    if get_origin(kind) is Literal:
        return get_args(kind)[-1] if get_args(kind)[-1] != default else get_args(kind)[0]
    if isinstance(default, bool):
        return not default
    if isinstance(default, int | float):
        return type(default)(default / 2) or default + 1
    return "no.such_thing"


def drawn_settings(model, draw):
    values = {
        stage: {key: draw.choice(choices) for key, choices in own.items()}
        for stage, own in SWITCHES.items()
    }
    values["compute"]["device"], values["encoder"]["model"] = "cpu", model
    if values["encoder"]["depth"] != "stream":
        values["encoder"]["vector"] = draw.choice(["residual", "mean", "mask"])
    for stage in ("sccl", "cdcc", "classify"):
        values[stage] |= QUICK
    if values["encoder"]["depth"] == "all":
        values["sccl"]["views"] = values["cdcc"]["views"] = draw.choice(["dropout", "words"])
    return parse_settings(values, {"baselines": {"epochs": 2, "rounds": 2}})


def with_odd_values(settings, paths):
    sections = asdict(settings)
    for path in paths:
        stage, key = path.split(".")
        sections[stage][key] = odd_value(path)
    return Settings.trusting(sections)


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    """Every iteration's clustering, training classes and weights."""

    @cache
    def encodings_of(spec):
        compute = parse_settings({"compute": {"device": "cpu"}}).compute
        return encode(tiny.TEXTS, spec, compute, tmp_path_factory.mktemp("encoded"))

    def run(settings, method, k, iterations):
        own, state, vectors = settings.encoder, None, None
        if not (method.baseline and k):
            spec = EncodingSpec.of(own, prompted=method.reads_template(own), english=True)
            state = EncoderState(
                tiny.TEXTS, encodings_of(spec), {}, 0, own.vector, own.normalize, settings.compute
            )
            vectors = state.embed()
        task = Task(tiny.TEXTS, vectors, np.ones(len(tiny.TEXTS)), k or 0, 0, encoder=state)
        return [
            (vars(each.step.clustering), each.classes, each.step.weights)
            for each in run_loop(task, method, settings, iterations)
        ]

    return run


@pytest.mark.filterwarnings("ignore::ceil.base.errors.CeilWarning")
@pytest.mark.parametrize("name", ALL_METHODS)
def test_no_value_that_is_reset_changes_a_run(name, tiny_model, outcome):
    method, draw = ALL_METHODS[name], random.Random(name)
    for k in [5, None, *[5] * 6 * method.tunes]:
        dataset = Dataset(k=k)
        iterations = draw.choice([0, 1, 1, 1]) if method.iterations else 0
        settings = drawn_settings(tiny_model, draw)
        odd = with_odd_values(settings, unread(settings, method, dataset, iterations))
        reset = without_unread(odd, method, dataset, iterations)
        assert reset == without_unread(settings, method, dataset, iterations) != odd
        assert parse_settings(asdict(reset)) == reset
        np.testing.assert_equal(*(outcome(each, method, k, iterations) for each in (odd, reset)))


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("GMM_CEIL", "encoder.template"),
        ("GMM_CEIL", "aggregate.closeness"),
        ("GMM_CEIL", "verbalize.n_words"),
        ("GMM_CEIL", "classify.noise"),
        ("CDCC", "cdcc.theta"),
        ("SCCL", "sccl.hops"),
        ("BOW", "baselines.features"),
    ],
)
def test_a_value_that_is_read_changes_a_run_and_stays(name, path, tiny_model, outcome):
    quick = dict.fromkeys(["sccl", "cdcc", "classify"], QUICK)
    settings = parse_settings(quick, {"encoder": {"model": tiny_model}})
    method, odd = METHODS[name], with_odd_values(settings, [path])
    assert without_unread(odd, method, Dataset(k=5)) != without_unread(
        settings, method, Dataset(k=5)
    )
    runs = [outcome(each, method, 5, min(method.iterations, 1)) for each in (odd, settings)]
    with pytest.raises(AssertionError):
        np.testing.assert_equal(*runs)


def test_what_is_unread_on_any_dataset_is_unread_on_each():
    datasets = [Dataset(k=3), Dataset(), Dataset(k=3, streamed=True), Dataset(language="es")]
    for method in ALL_METHODS.values():
        each = [set(unread(Settings(), method, dataset)) for dataset in datasets]
        assert set(unread(Settings(), method)) == set.intersection(*each)


def test_a_remedy_makes_its_keys_read():
    method, draw = METHODS["CDCC_CEIL"], random.Random(0)
    for settings in (drawn_settings("any", draw) for _ in range(20)):
        for path, cause in unread(settings, method).items():
            sections = asdict(settings)
            for key, value in cause.remedy.items():
                sections[key.split(".")[0]][key.split(".")[1]] = value
            after = unread(Settings.trusting(sections), method).get(path)
            assert (after == cause) == (not cause.remedy)


def test_the_mlp_head_reads_a_loss_of_ones_own_and_its_parameters():
    own = {"head": "mlp", "loss": "mine.loss", "parameters": {"margin": 2}}
    settings = parse_settings({"classify": own})
    assert without_unread(settings, METHODS["GMM_CEIL"]) == settings
