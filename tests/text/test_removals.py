"""Every text here is model-written."""

import csv
import json
from importlib.resources import files

from ceil.text.cleaning import Cleaner
from ceil.text.removals import Removal, listed

with (files("ceil") / "example.csv").open(encoding="utf-8", newline="") as stream:
    TEXTS = [row["text"] for row in csv.DictReader(stream)]
FOOTER = "This message is confidential. If you are not the addressee, tell the sender."


def test_each_passage_comes_with_its_count_of_rows():
    texts = [f"{text}\n\nRegards,\nAda Example\n\n{FOOTER}" for text in TEXTS[::10]]
    texts += [f"[Case {row}] {text}" for row, text in enumerate(TEXTS[1::20], 10)]
    texts += ["Mine\n> Theirs", "Mine On 3 May at 9:30, Bo wrote: Hi", "<p>Late</p>"]
    texts += ["Lost\n-- \nBo Sample", "See https://x.example/a now", *TEXTS[2::2]]
    counts = [3] + [1] * (len(texts) - 1)
    cleaner = Cleaner.learn(texts)
    assert set(cleaner.removed(texts, counts)) == {
        ("shared wording", FOOTER, 34, 1),
        ("shared wording", "Regards,", 34, 1),
        ("shared wording", "Ada Example", 34, 1),
        ("shared wording", "[Case 10]", 16, 16),
        ("quoted messages", "> Theirs", 1, 1),
        ("quoted messages", "On 3 May at 9:30, Bo wrote: Hi", 1, 1),
        ("signatures", "Bo Sample", 1, 1),
        ("links, addresses or ids", "https://x.example/a", 1, 1),
        ("markup", "", 1, 1),
    }
    stored = json.dumps(cleaner.to_dict())
    assert "Ada" not in stored
    loaded = Cleaner.from_dict(json.loads(stored))
    assert loaded.removed(texts, counts) == cleaner.removed(texts, counts)


def test_the_list_is_short_and_cannot_steer_a_terminal():
    passages = ["a\x1b]0;b\x07\u202ec\x9b", "x" * 500, *"defgh"]
    lines = listed([Removal("signatures", each, 1200, 1) for each in passages]).split("\n")
    assert lines[0] == '  1,200 rows: "a ]0;b  c "'
    assert (len(lines), lines[-1]) == (6, "  and 2 more")
    assert max(map(len, lines)) < 100
    assert listed([Removal("markup", "", 3, 1)]) == ""
