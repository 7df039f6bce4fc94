"""Every text here is model-written."""

import csv
import json
import random
import zlib
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ceil.base.errors import CeilError
from ceil.text.cleaning import Cleaner

with (files("ceil") / "example.csv").open(encoding="utf-8", newline="") as stream:
    ROWS = list(csv.DictReader(stream))
TEXTS = [row["text"] for row in ROWS]
SYLLABLES = ["an", "bel", "cor", "el", "fa", "gor", "jo", "ka", "lin", "mar", "ol", "vi"]


def wrapped(form, texts=TEXTS, every=2):
    rng = random.Random(0)

    def word():
        return "".join(rng.sample(SYLLABLES, 3)).title()

    return [
        text
        if row % every
        else form.format(text, name=f"{word()} {word()}", n=rng.randrange(10**4, 10**5))
        for row, text in enumerate(texts)
    ]


def cleaned(texts):
    return Cleaner.learn(texts).clean(texts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<div><p>It&#x27;s <b>late</b></p><p>&nbsp;</p></div>", "It's late"),
        ("<style>p {top: 0}</style><p>One</p><!-- note --><p>two &lt; 3</p>", "One\ntwo < 3"),
        ("&lt;p&gt;Escaped twice&lt;/p&gt;", "Escaped twice"),
        ("<p>Mine</p><blockquote>Theirs</blockquote>", "Mine"),
        ("<note><by>Ada</by><says>Late</says></note>", "Ada\nLate"),
        ("Fish &amp; chips", "Fish & chips"),
        ("## **Late** [order](https://x.example/1) ![shot](a.png)", "Late order"),
        ("[quote=Ada]Theirs[/quote][b]Mine[/b]", "Mine"),
        ("Mine\n\nOn 3 May 2026, Ada <a@x.example> wrote:\n> Theirs", "Mine"),
        ("On 3 May 2026 at 9:30, Ada wrote:\n> Theirs\n\nMine", "Mine"),
        ("Mine On 3 May 2026 at 9:30, Ada wrote: Theirs", "Mine"),
        ("Mine\n\n3.5.2026 Ada kirjoitti:\n> Theirs", "Mine"),
        ("Mine\n\nVon: Ada\nGesendet: Montag\nBetreff: Hallo\n\nTheirs", "Mine"),
        ("Mine\n\nDa: a@x.example\nInviato: 9:30\nOggetto: Ciao\n\nTheirs", "Mine"),
        ("Mine\n---- Messaggio ----\nDa: a@x.example\nTheirs", "Mine"),
        ("Mine\n-- \nAda", "Mine"),
        ("See https://x.example/a?b=1, or ask a@x.example.", "See, or ask."),
        ("看https://x.example/a这个", "看这个"),
        ("Order #48213 (e3db8c17-b545-9781-411b-cacd2831f2ec) is late", "Order is late"),
        ("@shop @ada my order is late", "my order is late"),
    ],
)
def test_one_text_alone_loses_its_markup_quotes_and_references(text, expected):
    assert cleaned([text]) == [expected]


def test_clean_texts_come_back_identical():
    texts = [
        *TEXTS,
        *["a < b and c > d", "C# List<int>", "How do I centre a <div>?", "Windows 10", "a[i] = 2"],
        *["error 404", "error 0x80070005", "R&D", "2**8 or 2**16", "Why is @Override needed?"],
        *["Paid $12345.67 on 2026-03-01", "On 3 May I wrote: where is it?", ">50% off", "a  b"],
    ]
    cleaner = Cleaner.learn(texts)
    assert cleaner.clean(texts) == texts
    assert cleaner.summary == ""


@pytest.mark.parametrize(
    "text", ["https://x.example/a", "<p></p>", "<script>a()</script>", "> quoted\n> only", "@ada"]
)
def test_a_text_that_is_all_wrapper_stays(text):
    assert cleaned([text]) == [text]


@pytest.mark.parametrize(
    "form",
    [
        "Dear team,\n\n{}\n\nKind regards,\n{name}\nHead of Sales | {name} Ltd\nTel {n}",
        "Hello, this is {name} speaking. {} Sent from my iPhone",
        "[Case {n}] {}",
        "★★☆☆☆ {}",
        "{} https://x.example/?from=mail&to=shop&id={n}",
        "Name: {name} | Message: {} | Rating: {n}",
        '{{"from": "{name}", "body": "{}", "id": {n}}}',
        "[9:{n}] {name}: {}",
        "{} this message was sent through the form on our website",
        "Hyvä vastaanottaja,\n{}\nYstävällisin terveisin\n{name}",
        "お世話になっております。{}よろしくお願いいたします。",
        "FYI from {name}\n\n--- Forwarded message ---\nFrom: {name}\nDate: {n}\n\n{}",
    ],
)
@pytest.mark.parametrize("every", [1, 4])
def test_shared_wording_is_removed_with_the_names_in_it(form, every):
    results = cleaned(wrapped(form, every=every))
    assert sum(map(str.__ne__, results, TEXTS)) <= 0.03 * len(TEXTS)  # "Hi," may go too


def test_a_sentence_that_goes_with_one_subject_stays():
    about = [row["text"] for row in ROWS if "password" in row["text"] or "log in" in row["text"]]
    texts = [f"Access is denied. {text}" if text in about else text for text in TEXTS]
    assert cleaned(texts) == texts
    texts = [f"Sent from my phone. {text}" if text in about else text for text in TEXTS]
    assert cleaned(texts) == texts
    assert cleaned(wrapped("Sent from my phone. {}", every=len(TEXTS) // len(about))) == TEXTS


def test_a_shared_sentence_stays_if_only_a_name_would_be_left():
    texts = wrapped("I want to cancel my order. {name}")
    assert cleaned(texts) == texts


def test_a_label_that_other_texts_talk_about_stays():
    texts = wrapped("Order: {}", every=30)
    assert cleaned(texts) == texts


def test_the_summary_counts_texts():
    texts = wrapped("<p>{}</p><p>Sent from my phone</p>", every=4)
    assert Cleaner.learn(texts).summary == (
        "Of 320 distinct texts, removed markup from 80; shared wording from 80."
    )


def test_a_stored_cleaner_cleans_new_texts_alike_and_holds_no_wording():
    texts = wrapped("@shop {} Best wishes from Ada Example")
    cleaner = Cleaner.learn(texts)
    stored = json.dumps(cleaner.to_dict())
    loaded = Cleaner.from_dict(json.loads(stored))
    assert "ada" not in stored.lower()
    assert loaded.clean(texts) == cleaner.clean(texts)
    assert loaded.clean(["@shop it never came Best wishes from Ada Example"]) == ["it never came"]


def test_a_code_that_recurs_stays_where_ids_go():
    codes = ["ORA-01031", "ORA-00942"] * 10
    texts = [f"{code} {text}" for code, text in zip(codes, TEXTS, strict=False)]
    given = [f"{text} INC{row + 40000}" for row, text in enumerate(texts)] + TEXTS[20:99]
    loaded = Cleaner.from_dict(Cleaner.learn(given).to_dict())
    assert loaded.clean(given) == texts + TEXTS[20:99]


def test_a_cleaner_of_version_1_removes_what_it_did():
    keys = [zlib.crc32(b"i want to close my account")]
    stored = {"version": 1, "keys": keys, "trigrams": [], "covers": [], "codes": ["ids"]}
    cleaner = Cleaner.from_dict(stored | {"summary": ""})
    assert cleaner.clean(["ORA-01031 again. I want to close my account."]) == ["again."]


def test_rules_of_a_later_version_are_refused():
    with pytest.raises(CeilError, match="version 3 of the rules"):
        Cleaner.from_dict(Cleaner().to_dict() | {"version": 3})


def test_order_and_repeats_play_no_part():
    texts = wrapped("{} {n}\nRegards,\n{name}", TEXTS * 4, every=1)
    assert Cleaner.learn(texts) == Cleaner.learn(texts[::-1] + texts[:50])


PIECES = [
    *["<p>", "</p>", "<!--", "<blockquote>", "&lt;", "&#0;", "[b]", "**", "\n", "> ", " ", "-- "],
    *["From: ", "a@b.c", "http://", "9:30", "Ada", "word", ": ", '"', "字", "\0", "\ud800", "("],
]
LEARNED = Cleaner.learn(wrapped("From: {name} {} Sent from my iPhone"))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=6))
def test_no_text_is_cleaned_to_nothing(texts):
    for cleaner in (LEARNED, Cleaner.learn(texts)):
        for text, result in zip(texts, cleaner.clean(texts), strict=True):
            assert bool(result.strip()) == bool(text.strip())
