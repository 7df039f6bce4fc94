"""Rounds of learning add up, edits stay, and every step can be taken back."""

import numpy as np
import pandas as pd
import pytest
import tiny
from words import Words, survey

from ceil import CEIL, CeilError, CeilWarning
from ceil.base.settings import Settings
from ceil.codebook.learn import learn_codebook
from ceil.codebook.said import Labels, standing_labels
from ceil.codebook.teaching import Answers, Teaching
from ceil.text.corpus import Corpus

pytestmark = pytest.mark.filterwarnings("ignore:ceil saw no sign")
BILLING, DELIVERY, LOGIN = (survey(0, **{subject: 40}) for subject in tiny.SUBJECTS)
TEXTS, TRUTH = BILLING + DELIVERY + LOGIN, np.repeat(list(tiny.SUBJECTS), 40)


def fit(k=3, texts=TEXTS, **known):
    return CEIL(k, model=Words()).fit(texts, **known)


def names(model):
    return model.assignments_["cluster_name"].to_numpy()


def test_answers_that_confirm_the_edited_names_move_nothing():
    model = fit(7)
    model.edit({0: "Mine", 3: "Mine", 1: "Yours"}, {1: "Theme"}, definitions={0: "All mine"})
    before = model.assignments_.drop(columns="confidence")
    model.learn(known_labels={row: names(model)[row].upper() for row in range(0, 120, 12)})
    pd.testing.assert_frame_equal(model.assignments_[before.columns], before)
    assert (len(model.moves_), model.n_clusters_, model.definitions_[0]) == (0, 6, "All mine")


def test_a_new_label_names_its_cluster_and_a_second_cluster_with_it_joins():
    model = fit(4)
    split = next(name for name in tiny.SUBJECTS if len(set(model.labels_[name == TRUTH])) == 2)
    halves = np.unique(model.labels_[split == TRUTH])
    rows, numbers = [model.typical_[half][0] for half in halves], model.labels_.copy()
    model.learn(known_labels={rows[0]: split})
    assert (model.names_[halves[0]], model.labels_.tolist()) == (split, numbers.tolist())
    model.learn(known_labels=dict.fromkeys(model.typical_[halves[1]][:2], split))
    assert (names(model) == split).tolist() == (split == TRUTH).tolist()
    assert model.moves_.drop(columns=["from_name", "to_name"]).to_numpy().tolist() == [
        [halves[1], halves[0], (numbers == halves[1]).sum()]
    ]
    assert model.n_clusters_ == 3
    assert set(model.predict(survey(1, **{split: 10}))) == {halves[0]}


def test_answers_split_a_cluster_and_the_new_part_stays_in_its_theme():
    model = fit(2)
    joined = TRUTH[model.labels_ == 0]
    model.learn(known_labels={row: TRUTH[row] for row in range(0, 120, 10)})
    assert (names(model) == TRUTH).all()
    assert len(set(model.themes_[np.isin(TRUTH, joined)])) == 1
    for number, name in enumerate(model.names_):
        assert set(TRUTH[model.typical_[number]]) == {name}
        assert model.keywords_[number][0].split()[0] in tiny.SUBJECTS[name][0]


def test_earlier_answers_follow_a_rename_and_a_later_one_overrules():
    model = fit().learn(known_labels={0: "Bills", 40: "Post"})
    model.edit({model.labels_[0]: "Money"})
    model.learn(known_labels={1: "Bills", 80: "bills"})
    assert (names(model)[[0, 1, 80]].tolist(), model.n_clusters_) == (["Money"] * 3, 3)
    assert names(model.learn(known_labels={80: "Post"}))[80] == "Post"
    assert not set(model.suggest(n=200).index) & {0, 1, 40, 80}


def test_a_person_outranks_a_teacher_and_later_outranks_earlier():
    def said(texts, cluster, by):
        count = len(texts)
        cells = np.array(texts, np.uint64), np.full(count, cluster), np.zeros(count, bool)
        return Labels("answers", *cells, by=by)

    log = [said([1, 2], 0, "person"), said([2, 3, 9], 1, "teacher"), said([1], 2, "person")]
    assert standing_labels(log, np.arange(1, 5, dtype=np.uint64)).labels.tolist() == [2, 0, 1, -1]


def test_a_recode_moves_its_row_alone_and_a_round_does_not_carry_off_its_cluster():
    model = fit()
    before = model.labels_.copy()
    model.edit(recodes={0: model.names_[before[40]], 1: "Odd"})
    assert np.flatnonzero(model.labels_ != before).tolist() == [0, 1]
    assert (model.labels_[1], model.typical_[3], model.themes_[1]) == (3, [1], model.themes_[2])
    model.learn()
    assert 2 <= (model.labels_ != before).sum() < 12
    assert (names(model)[1], model.labels_[0]) == ("Odd", before[40])


def test_pairs_hold_after_a_round_and_a_later_answer_overrules():
    model = fit().learn(must_link=[(0, 40)], cannot_link=[(80, 81)])
    assert (model.labels_[0] == model.labels_[40], len(set(model.labels_[80:82]))) == (True, 2)
    assert model.moves_["rows"].sum() < 10
    model.learn(known_labels={100: "Login"}, cannot_link=[(40, 0)])
    assert (model.labels_[0] != model.labels_[40], len(set(model.labels_[80:82]))) == (True, 2)


def test_what_was_said_outlasts_saving_and_an_update(tmp_path):
    model = fit(2, BILLING + DELIVERY).learn(known_labels={0: "Bills", 40: "Post", 41: "Bills"})
    model.edit(notes={"Owner": {0: "Ann"}}, words={model.labels_[40]: "urgent"}).save(tmp_path)
    model = CEIL.load(tmp_path, model=Words())
    with pytest.raises(CeilError, match="holds no texts"):
        model.learn(known_labels={2: "Post"})
    with pytest.raises(CeilError, match="not the 80 texts"):
        model.learn(TEXTS, known_labels={2: "Post"})
    model.update([*TEXTS, "invoice refund urgent"]).learn(known_labels={80: "Login", 3: "Post"})
    assert names(model)[[0, 41, 3, 90, 120]].tolist() == ["Bills", "Bills", "Post", "Login", "Post"]
    assert model.summary()["Owner"][0] == "Ann"
    assert not any(text in (tmp_path / "model.json").read_text() for text in TEXTS[41:42])


def test_texts_beyond_the_sample_follow_a_round():
    model = CEIL(2, model=Words(), settings={"scale": {"sample": 60}}).fit(TEXTS)
    model.learn(known_labels={row: TRUTH[row] for row in range(0, 120, 8)})
    assert (names(model) == TRUTH).mean() > 0.95


@pytest.mark.filterwarnings("ignore::ceil.CeilWarning")
@pytest.mark.parametrize("seed", range(12))
def test_any_steps_keep_what_was_said_and_are_undone_exactly(seed, tmp_path):
    random, texts = np.random.default_rng(seed), [*TEXTS[::3], "n/a", None, TEXTS[0]]
    model, states, said = fit(random.choice([1, 3, 6]), texts), [], {}
    for _ in range(6):
        before, n_steps = (model.assignments_, model.summary()), len(model.codebook_.steps)
        number, name = int(random.choice(model.codebook_.live)), str(random.choice(list("abcd")))
        labels = {int(row): str(random.choice(list("abcd"))) for row in random.choice(41, 3)}
        match random.integers(6):
            case 0:
                model.edit({number: name}, definitions={number: name})
            case 1:
                model.edit(
                    words={
                        number: ["invoice", "parcel", "login", "", "", ""][number % 6]
                        * (number < 6)
                    }
                )
            case 2:
                model.learn(categories=[str(random.choice(["password", "Other", "courier"]))])
            case 3:
                model.edit(recodes=labels)
                said |= {row: model.labels_[row] for row in labels}
            case _:
                model.learn(known_labels=labels)
                said |= {row: model.labels_[row] for row in labels}
        states += [before] * (len(model.codebook_.steps) - n_steps)
        rows, numbers = model.assignments_, model.codebook_.codebook.numbers
        assert {row: rows["cluster"][row] for row in said} == {
            r: numbers[n] for r, n in said.items()
        }
        for below, above in [("subcluster", "cluster"), ("cluster", "theme")]:
            assert rows.groupby(below)[above].nunique().max() == 1
        assert model.summary()["count"].sum() == (rows["cluster"] >= 0).sum()
        assert model.summary()["name"].str.casefold().is_unique
        assert model.predict(texts).tolist() == model.labels_.tolist()
        assert np.isin(model.predict(TEXTS[1::3]), model.codebook_.live).all()
    model.save(tmp_path)
    model = CEIL.load(tmp_path, model=Words())
    for rows, summary in states[::-1]:
        pd.testing.assert_frame_equal(model.undo().assignments_, rows)
        pd.testing.assert_frame_equal(model.summary(), summary)
    with pytest.raises(CeilError, match="nothing to undo"):
        model.undo()


@pytest.mark.parametrize("later", [False, True])
def test_a_text_that_says_a_categorys_word_is_in_it(later):
    texts = [f"{text} LISTERIA," if row % 10 == 0 else text for row, text in enumerate(TEXTS)]
    categories = [*({"name": name} for name in tiny.SUBJECTS), {"name": "H", "words": "listeria"}]
    model = (
        fit(None, texts).learn(categories=categories)
        if later
        else fit(None, texts, categories=categories)
    )
    assert (names(model)[::10] == "H").all()
    assert (np.delete(names(model) == TRUTH, np.s_[::10])).mean() > 0.95
    assert model.assign(["parcel courier Listeria"])["cluster_name"][0] == "H"
    assert names(model.learn(known_labels={0: "billing"}))[0] == "billing"


def test_words_that_are_taken_back_return_their_rows():
    model = fit()
    before = model.assignments_
    model.edit(words={model.labels_[0]: ["parcel"]})
    assert (model.labels_ == model.labels_[0]).sum() == 40 + sum("parcel" in t for t in DELIVERY)
    with pytest.raises(CeilError, match="'Parcel' is among the words of both"):
        model.edit(words={2 if model.labels_[0] != 2 else 1: "Parcel", model.labels_[0]: "Parcel"})
    pd.testing.assert_frame_equal(model.edit(words={model.labels_[0]: ""}).assignments_, before)


@pytest.mark.parametrize("later", [False, True])
def test_a_catch_all_gets_what_fits_nothing_and_an_unlisted_subject_its_own_cluster(later):
    texts, categories = [*TEXTS, "zebras graze quietly"], ["billing", "delivery", "Not stated"]
    model = (
        fit(3, texts).learn(categories=categories)
        if later
        else fit(None, texts, categories=categories)
    )
    assert (names(model)[:80] == TRUTH[:80]).all()
    assert not set(names(model)[80:120]) & set(categories)
    assert names(model)[120] == model.assign(["violins sound sweet"])["cluster_name"][0]
    assert names(model)[120] == "Not stated"


def test_with_no_room_for_new_clusters_the_catch_all_gets_the_unlisted_subject():
    model = fit(3, categories=["billing", "delivery", "Other"])
    assert names(model).tolist() == [*TRUTH[:80], *["Other"] * 40]


def test_a_new_category_takes_its_texts_from_a_named_cluster_and_no_others():
    model = fit(2)
    name = TRUTH[model.labels_ == 0][0]
    model.edit({0: TRUTH[model.labels_ == 0][-1], 1: "Theme B"})
    apart = model.labels_ == 1
    with pytest.warns(CeilWarning, match="close to these categories.*'zzz'"):
        model.learn(categories=[name, "zzz"])
    assert (names(model) == np.where(apart, "Theme B", TRUTH)).mean() > 0.95


def test_one_name_that_no_text_is_about_takes_no_cluster():
    class Leaning(Words):
        def vector(self, word):
            return super().vector(word) + (0.2 * self.vector("refund") if word == "zzz" else 0)

    model = CEIL(3, model=Leaning()).fit(TEXTS)
    with pytest.warns(CeilWarning, match="close to these categories.*'zzz'"):
        assert model.learn(categories=["zzz"]).moves_.empty


ODD = [*TEXTS, "qq ww ee", "rr tt yy"]


def test_a_catch_all_keeps_its_rows_under_any_name_and_confirming_them_moves_nothing():
    model = fit(3, ODD).learn(categories=["Other"])
    assert names(model)[-2:].tolist() == ["Other"] * 2
    assert model.edit({3: "Unclear"}).moves_.empty
    assert model.learn(known_labels={120: "Unclear"}).moves_.empty
    assert np.flatnonzero(names(model) == "Unclear").tolist() == [120, 121]


def test_a_stray_stays_out_of_every_cluster_that_it_has_left():
    model = fit(3, ODD).learn(categories=["Other"])
    codebook, corpus, left = model.codebook_.codebook, Corpus.of(ODD), {0: [], 120: []}
    for _ in range(2):
        strays = {row: codebook.names[codebook.placement.labels[corpus.rows[row]]] for row in left}
        teaching = Teaching([Answers("review", {}, strays)])
        codebook = learn_codebook(codebook, corpus, teaching, Settings(), None)
        for row, name in strays.items():
            left[row].append(name)
            assert codebook.names[codebook.placement.labels[corpus.rows[row]]] not in left[row]
    assert left[120][0] == "Other"


def test_an_answer_that_is_given_again_does_not_undo_a_later_recode():
    model = fit().learn(known_labels={0: "A"}).edit(recodes={0: "B"})
    with pytest.warns(CeilWarning, match="given before"):
        assert names(model.learn(known_labels={0: "A", 1: "A"}))[:2].tolist() == ["B", "A"]


@pytest.mark.parametrize("seed", range(3))
def test_a_pair_moves_no_text_of_a_cluster_that_it_does_not_name(seed):
    model = fit(8)
    pair = [model.typical_[n][0] for n in np.random.default_rng(seed).choice(8, 2, replace=False)]
    others = np.flatnonzero(~np.isin(before := model.labels_, before[pair]))
    assert (model.learn(must_link=[pair]).labels_ == before)[others].mean() > 0.95
