"""A teacher's categories and labels, and the checks on them."""

import numpy as np
import pytest
import tiny
from words import SUBJECT_OF, Words, survey

from ceil import CEIL, CeilError, CeilWarning

TEXTS = survey(0, **dict.fromkeys(tiny.SUBJECTS, 200))


def subject(text):
    return next(SUBJECT_OF[word] for word in text.split() if word in SUBJECT_OF)


def money(text):
    return "Money" if subject(text) == "billing" else "Service"


class Teacher:
    def __init__(self, answer=money, proposed=("Money", "Service")):
        self.answer, self.proposed, self.calls = answer, proposed, []

    def propose(self, question, texts):
        self.calls.append(("propose", texts))
        return {name: f"All of {name}" for name in self.proposed}

    def label(self, question, categories, texts):
        self.calls.append((categories, texts))
        return list(map(self.answer, texts))


def fit(teacher, texts=TEXTS, k=None, **known):
    return CEIL(k, model=Words(), question="Money?", teacher=teacher).fit(texts, **known)


def names(model):
    return model.assignments_["cluster_name"].tolist()


def test_the_question_decides_the_clusters_from_400_masked_texts(tmp_path):
    texts = [f"{text} ann{n}@mail.example 4111 1111 1111 {n:04}" for n, text in enumerate(TEXTS)]
    model = CEIL(model=Words(), raw=True, question="Money?", teacher=(own := Teacher())).fit(texts)
    assert names(model) == list(map(money, TEXTS))
    assert model.definitions_ == ["All of Service", "All of Money"]
    assert len(set(model.subclusters_[model.labels_ == 0])) > 1
    sent = [text for _, texts in own.calls for text in texts]
    assert (len(own.calls), len(sent)) == (3, 400)
    assert not any("@" in text or "4111" in text for text in sent)
    model.save(tmp_path)
    loaded = CEIL.load(tmp_path, model=Words())
    assert (loaded.teacher, loaded.question) == (None, None)
    assert "270 texts are model-labelled" in loaded.codebook_.teacher_note


def test_a_new_name_is_offered_in_the_second_round():
    model = fit(own := Teacher(subject, ["billing"]))
    assert set(own.calls[2][0]) == set(tiny.SUBJECTS)
    assert names(model) == list(map(subject, TEXTS))


def test_with_categories_it_only_labels():
    model = fit(own := Teacher(subject), categories=["billing", "delivery"])
    assert [set(asked) for asked, _ in own.calls] == [{"billing", "delivery"}] * 2
    assert "login" not in model.names_


def test_a_given_k_holds():
    assert fit(Teacher(subject), k=2).n_clusters_ == 2


def test_a_persons_label_outranks_the_teachers_and_the_round_can_be_undone():
    model = CEIL(3, model=Words()).fit(TEXTS)
    before = names(model)
    model.learn(question="Money?", teacher=Teacher())
    assert names(model) == list(map(money, TEXTS))
    codebook = model.codebook_.codebook
    row = int(codebook.seen.first_rows[codebook.standing.sources == "teacher"][0])
    model.learn(known_labels={row: "Mine"}).learn(teacher=(again := Teacher()))
    assert names(model)[row] == "Mine"
    assert "propose" not in [kind for kind, _ in again.calls]
    assert names(model.undo().undo().undo()) == before


def steady(text):
    return "ABC"[sum(text.encode()) * 2654435761 % 1009 % 3]


@pytest.mark.parametrize(
    ("teacher", "fault"),
    [
        (Teacher(steady), "by chance"),
        (Teacher(lambda text: "Money"), "no two texts apart"),
        (Teacher(lambda text: None), "no two texts apart"),
        (Teacher(proposed=()), "no categories"),
    ],
)
def test_a_poor_teacher_changes_nothing(teacher, fault):
    with pytest.warns(CeilWarning, match=f"not heeded.*{fault}"):
        model = fit(teacher)
    assert names(model) == names(CEIL(model=Words()).fit(TEXTS))
    assert not model.codebook_.teacher_note


def test_one_that_contradicts_itself_changes_nothing():
    own = Teacher(lambda text: subject(text) + "s" * len(own.calls))
    with pytest.warns(CeilWarning, match="asked again"):
        fit(own)


def test_one_that_is_wrong_on_a_fifth_still_teaches():
    random = np.random.default_rng(0)
    own = Teacher(
        lambda text: money(text) if random.random() > 0.4 else random.choice(["Money", "Service"])
    )
    assert np.mean(np.array(names(fit(own))) == list(map(money, TEXTS))) > 0.85


def test_an_update_has_what_is_new_named_and_moves_no_old_row():
    old = survey(0, billing=100, delivery=100)
    model = fit(own := Teacher(subject), old)
    own.calls.clear()
    model.update(texts := old + survey(1, login=60))
    assert names(model) == list(map(subject, texts))
    assert [len(sent) for _, sent in own.calls] == [8]


def test_a_name_is_one_clean_line():
    model = fit(Teacher(lambda text: f"\x1b[2J{money(text)}\n now"))
    assert all(name.isprintable() for name in model.names_)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"question": "Why?"}, "needs a teacher"),
        ({"teacher": Teacher()}, "needs a question"),
        ({"question": "Why?", "teacher": object()}, "`propose` and `label`"),
        ({"question": "Why?", "teacher": "ftp://localhost"}, "URL"),
    ],
)
def test_bad_options_are_refused_before_anything_is_encoded(options, message):
    with pytest.raises(CeilError, match=message):
        CEIL(model=(encoder := Words()), **options).fit(TEXTS)
    assert not encoder.got
