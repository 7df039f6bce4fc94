"""What `update_model` does with next week's rows."""

import numpy as np
import pytest
import tiny
from words import Words, survey

from ceil import CEIL, CeilError
from ceil.base.settings import Settings
from ceil.codebook.update import update_model
from ceil.text.corpus import Corpus


def updated(model, texts, revised=()):
    return update_model(model.codebook_, Corpus.of(texts), Settings(), None, revised)


@pytest.fixture
def model():
    return CEIL(3, model=Words()).fit(tiny.TEXTS)


def test_no_new_rows_change_nothing(model):
    codebook = updated(model, tiny.TEXTS)
    np.testing.assert_equal(vars(codebook.placement), vars(model.codebook_.placement))
    assert (codebook.clusters, codebook.new) == (model.codebook_.clusters, [])


def test_a_revised_row_follows_its_text_and_is_no_longer_typical(model):
    billing, login = model.labels_[[0, 59]]
    moved, emptied, kept, *_ = model.typical_[billing]
    texts, expected = list(tiny.TEXTS), model.labels_.copy()
    texts[moved], texts[emptied] = "my password account is odd", None
    expected[[moved, emptied]] = login, -1
    codebook = updated(model, texts, [moved, emptied, kept])
    assert codebook.placement.labels.tolist() == expected.tolist()
    assert codebook.clusters[billing].typical == model.typical_[billing][2:]


def test_a_cluster_may_lose_all_its_rows_to_revisions(model):
    texts = [f"{text} again" for text in tiny.TEXTS[40:]] + tiny.TEXTS[20:]
    codebook = updated(model, texts, range(20))
    assert set(codebook.placement.labels[:20]) == {model.labels_[59]}
    assert codebook.clusters[model.labels_[0]].typical == []


def test_only_old_rows_that_are_named_may_differ(model):
    texts = ["my parcel is odd", "my invoice is odd", *tiny.TEXTS[2:]]
    with pytest.raises(CeilError, match="first 60 texts are not"):
        updated(model, texts, [0])
    with pytest.raises(CeilError, match="Row 60 cannot be revised"):
        updated(model, texts, [0, 1, 60])


def weeks(*files, k=None):
    """The model after an update with each later file, and its trends with a week for each."""
    model, texts = CEIL(k, model=Words()).fit(files[0]), files[0]
    for file in files[1:]:
        model.update(texts := texts + file)
    dates = [f"2024-01-{1 + 7 * week:02}" for week, file in enumerate(files) for _ in file]
    return model, model.trends(dates)


@pytest.mark.parametrize("seed", range(5))
def test_random_halves_have_no_new_subject_and_no_trend(seed):
    texts = survey(seed, billing=80, delivery=50, login=30)
    # Short answers recur in both halves, where long ones are each in one.
    texts += survey(seed + 100, billing=20) * 6
    texts = np.random.default_rng(seed).permutation(texts).tolist()
    model, trends = weeks(texts[:140], texts[140:])
    assert (model.codebook_.new, set(trends["trend"])) == ([], {"steady"})


@pytest.mark.parametrize("seed", range(3))
def test_a_subject_that_grows_joins_its_own_cluster_and_rises(seed):
    own, grown = survey(seed, login=15), survey(seed + 10, login=75)
    old = own + survey(seed, billing=40, delivery=40)
    model, trends = weeks(old, grown + survey(seed + 20, billing=20, delivery=20), k=3)
    assert model.codebook_.new == []
    assert set(model.labels_[95:170]) == set(model.labels_[:15]) == {2}
    assert trends["trend"][2] == "rising"


def test_a_new_subject_rises_at_the_p_value_of_its_search_and_then_goes_on():
    first = survey(0, billing=60, delivery=60)
    second = survey(1, login=20) + survey(1, billing=30, delivery=30)
    third = survey(2, login=80) + survey(2, billing=20, delivery=20)
    model, trends = weeks(first, second, k=2)
    assert np.flatnonzero(model.labels_ == 2).tolist() == [*range(120, 140)]
    # Fisher's test of 20 in 80 against 0 in 120 would give 2e-9, from the rows that were picked.
    assert (trends["trend"][2], trends["p_value"][2]) == ("rising", 0.001)
    model, trends = weeks(first, second, third, k=2)
    assert (model.codebook_.new, set(model.labels_[200:280])) == ([], {2})
    assert (trends["trend"][2], trends["p_value"][2]) == ("rising", 0.001)


@pytest.mark.parametrize(
    "flood",
    [
        ["the website is down"] * 100,
        [f"the website is down ticket {number}" for number in range(100)],
        [f"website down {number}" for number in range(100)],
        [f"{start}the website is down now{end}" for start in ("", "oh ") for end in ("", " x")] * 6,
    ],
    ids=["copies", "with ids", "too short for a template", "variants"],
)
def test_a_flood_of_a_new_message_is_one_new_cluster(flood):
    old = survey(0, billing=40, delivery=40, login=40)
    model, _ = weeks(old, flood + survey(1, billing=10, login=10), k=3)
    assert np.flatnonzero(model.labels_ == 3).tolist() == [*range(120, 120 + len(flood))]
    assert (model.n_clusters_, model.outliers_[model.labels_ == 3].any()) == (4, False)
    assert model.update(old + flood + survey(1, billing=10, login=10) + flood).n_clusters_ == 4


def test_a_flood_in_the_thick_of_an_old_subject_joins_it():
    old = survey(0, delivery=40) + survey(0, billing=40)
    model, _ = weeks(old, ["parcel courier tracking"] * 100, k=2)
    assert set(model.labels_[80:]) == {model.labels_[0]}


def test_a_flood_beyond_the_sample_is_found():
    texts = survey(0, billing=100, delivery=100)
    model = CEIL(2, model=Words(), settings={"scale": {"sample": 20}}).fit(texts)
    assert set(model.update(texts + ["the website is down"] * 30).labels_[200:]) == {2}


def test_near_copies_follow_an_old_text_of_their_template():
    alerts = [f"disk usage on node {number} passed the limit" for number in range(200)]
    model, _ = weeks(tiny.TEXTS + alerts[:12], alerts[12:], k=4)
    assert (model.n_clusters_, len(set(model.labels_[60:]))) == (4, 1)


def test_a_footer_that_only_the_new_rows_have_is_no_subject():
    footer = "\nThis message was checked by Acme Mail and is meant for its addressee alone."
    new = [text + footer for text in survey(1, billing=30, delivery=30)]
    assert weeks(survey(0, billing=60, delivery=60), new, k=2)[0].codebook_.new == []


@pytest.mark.filterwarnings("ignore:20 rows have no text")
def test_a_cluster_with_no_rows_still_takes_texts_after_a_new_subject():
    old = survey(0, delivery=20) + survey(0, billing=60)
    model = CEIL(2, model=Words()).fit(old)
    model.update([None] * 20 + old[20:] + survey(1, billing=30, login=30), revised=range(20))
    assert model.predict(["parcel courier", "password account"]).tolist() == [1, 2]


@pytest.mark.filterwarnings("ignore::ceil.CeilWarning")
@pytest.mark.parametrize("seed", range(20))
def test_any_small_update_keeps_the_old_rows_and_places_every_answer(seed):
    random = np.random.default_rng(seed)
    pool = [*survey(seed, billing=4, delivery=4, login=4), "n/a", None]
    old = [pool[0], *random.choice(pool, random.choice([0, 1, 3, 12]))]
    new = [*random.choice(pool, random.choice([0, 1, 5, 40])), *["it is down"] * (seed % 2 * 30)]
    model = CEIL(1 + (len(set(old) - {"n/a", None}) > 2), model=Words()).fit(old)
    before = model.labels_
    assert model.update(old + new).labels_[: len(old)].tolist() == before.tolist()
    answers = [text not in ("n/a", None) for text in old + new]
    assert np.isin(model.labels_[answers], model.codebook_.live).all()


@pytest.mark.filterwarnings("ignore:.* no text")
def test_one_text_is_enough_for_an_update_and_none_is_not():
    model = CEIL(1, model=Words()).fit(["my parcel"])
    assert model.update(["my parcel"] * 2).labels_.tolist() == [0, 0]
    with pytest.raises(CeilError, match="No row has a text"):
        model.update([None, None], revised=[0, 1])
