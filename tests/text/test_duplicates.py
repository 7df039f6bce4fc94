import itertools
import random

import pytest

from ceil.text.duplicates import near_duplicates

NAMES = ["".join(parts) for parts in itertools.permutations(["an", "bel", "cor", "el", "fa"], 3)]
OTHERS = ["My backup failed twice", "Where is order 1234?", "Where is order 5678?"]


@pytest.mark.parametrize(
    "form",
    [
        "Backup {n} failed on db-{n}",
        "user {name} signed in at 9:{n} from a new device",
        "{Name} has shared a new folder with you",
        "service {name}-api is not responding to health checks",
        "备份任务{n}已经完成",
    ],
)
def test_a_flood_has_its_first_text_stand_for_it(form):
    rng = random.Random(0)
    flood = [form.format(n=rng.randrange(10**6), name=name, Name=name.title()) for name in NAMES]
    assert near_duplicates(OTHERS + flood).tolist() == [0, 1, 2] + [3] * len(flood)


@pytest.mark.parametrize(
    "texts",
    [
        [],
        [f"error {code}" for code in range(400, 430)],
        [f"I have a problem with my {name}" for name in NAMES],
        [str(number) for number in range(50)],
    ],
)
def test_texts_that_differ_in_what_matters_stay_apart(texts):
    assert near_duplicates(texts).tolist() == list(range(len(texts)))


def test_templates_that_differ_in_a_word_are_separate_floods():
    states = ["started", "failed", "finished", "stalled"]
    texts = [f"The nightly backup job {n} has {state}" for state in states for n in range(20)]
    assert near_duplicates(texts).tolist() == [20 * (row // 20) for row in range(80)]


FAULTS = "late broken wet lost stolen crushed opened empty torn wrong mouldy cold".split()
NOUNS = "Rechnung Lieferung Karte Heizung App Miete Rente Steuer Brille Kamera Uhr Tür".split()


@pytest.mark.parametrize(
    "texts",
    [
        [f"My order {n} from last week was {fault}" for n, fault in enumerate(FAULTS, 100)],
        [f"Ich habe seit gestern ein Problem mit meiner {noun}" for noun in NOUNS],
        [f"The payment page shows error {code}" for code in range(400, 430)],
        [f"I give the delivery {n} out of 10" for n in range(11)],
        [
            f"The customer rang us about ticket {n} and said that {one} {other}"
            for n, (one, other) in enumerate(zip(NAMES[::2], NAMES[1::2], strict=True))
        ],
    ],
)
def test_a_shared_frame_does_not_join_what_its_slots_tell_apart(texts):
    assert near_duplicates(texts).tolist() == list(range(len(texts)))


@pytest.mark.parametrize(
    ("form", "values"),
    [
        ("The import of file {n} ended with {}", ["status 200", "status 500"]),
        ("Order {n} came this morning {}", ["👍", "👎"]),
        ("The parcel with number {n} is now marked {}", FAULTS),
    ],
)
def test_each_outcome_is_a_flood_of_its_own(form, values):
    texts = [form.format(value, n=n) for value in values for n in range(12)]
    assert near_duplicates(texts).tolist() == [12 * (row // 12) for row in range(len(texts))]
