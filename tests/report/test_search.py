"""The texts are model-written."""

import pages
import pandas as pd
from playwright.sync_api import expect

TEXTS = [
    "What is the age limit?",
    "I got a message about my package",
    "The app's PIN screen froze",
    "Apple Pay failed while topping up",
    "I can’t see the exchange  rate",
    "I can't find the exchange\nrate",
    "The rate of exchange is poor, can you fix it",
    "ＥＸＣＨＡＮＧＥ\u3000ＲＡＴＥ ｶﾞｲﾄﾞ",
    "مَرْحَبًا أريد بطـاقة",
    "我的包裹还没到app里",
    "พัสดุยังไม่มาถึง",
    "배송이 늦어요",
    "The café in Hauptstraße charged me twice for a top-up",
    "οδός IŞIK re\u00adfund",
    "C++ costs (a lot) in error_404",
    "שָׁלוֹם किताब",
    "Two boxes, as notes say, had visa cards",
]
#: A query, the texts that it finds, and what it marks in the first.
SEARCHES = [
    ("age", [0], ["age"]),
    ("app", [2, 9], ["app"]),
    ("pin", [2], ["PIN"]),
    ("‘pin’", [2], ["PIN"]),
    ("app*", [2, 3, 9], ["app"]),
    ("*age", [0, 1], ["age"]),
    *(
        (f"{a}exchange rate{b}", [4, 5, 7], ["exchange  rate"])
        for a, b in ['""', "“”", "„“", "«»", "‘’", "＂＂", ['"', ""]]
    ),
    ('"exchange   rate"', [4, 5, 7], ["exchange  rate"]),
    ("rate  exchange", [4, 5, 6, 7], ["exchange", "rate"]),
    *((f"can{mark}t", [4, 5], ["can’t"]) for mark in "'’´`"),
    ("can", [6], ["can"]),
    ("ａｇｅ", [0], ["age"]),
    ("ガイド", [7], ["ｶﾞｲﾄﾞ"]),
    ("مرحبا اريد بطاقة", [8], ["مَرْحَبًا", "أريد", "بطـاقة"]),
    ("بِطَاقَة", [8], ["بطـاقة"]),
    ("包裹", [9], ["包裹"]),
    ("ไม่มา", [10], ["ไม่มา"]),
    ("배송", [11], ["배송"]),
    ("TWICE cafe hauptstrasse", [12], ["café", "Hauptstraße", "twice"]),
    ('"top up"', [12], ["top-up"]),
    ("ΟΔΟΣ ışık refund", [13], ["οδός", "IŞIK", "re\u00adfund"]),
    ("c++ (a 404", [14], ["C++", "(a", "404"]),
    ("שלום", [15], ["שָׁלוֹם"]),
    ('box "visa card"', [16], ["boxes", "visa cards"]),
    ("box not", [], []),
    ("box a", [], []),
    ("किता", [], []),
    ("(.*", [], []),
    ("*", [], []),
    ("[\\", [], []),
]


def test_search_finds_whole_words_however_they_are_written(show):
    page = show(pages.of_texts(TEXTS))
    for query, found, marks in SEARCHES:
        page.fill("#search", query)
        assert page.locator(".rows .text").all_text_contents() == [TEXTS[i] for i in found], query
        assert page.locator(".rows li:first-child mark").all_text_contents() == marks, query


def test_search_offers_what_it_passed_over(show):
    page = show(pages.of_texts(TEXTS), "cluster=2")
    page.keyboard.type("/age")
    expect(page.locator("#panel")).to_contain_text("No text matches.")
    page.get_by_role("link", name="1 more outside this cluster").click()
    page.get_by_role("link", name="1 more inside longer words").click()
    expect(page.locator(".rows .text")).to_have_text(TEXTS[:2])
    page.keyboard.press("Escape")
    expect(page.locator(".node")).to_have_count(2)


def test_a_word_far_into_a_text_is_found_and_the_text_can_be_read_whole(show):
    text = "Café 😀 parcel. " * 2000 + "The needle is here. " + "More. " * 500 + "The end"
    page = show(pages.of_texts([text]))
    page.fill("#search", "needle")
    expect(page.locator("mark")).to_be_in_viewport()
    page.get_by_role("button", name="Read all").click()
    assert page.locator(".rows .text").text_content() == text
    assert pages.read_download(page, "#rows-csv")["text"].tolist() == [text]


def test_a_keyword_finds_its_phrase_alone(show):
    texts = ["My Visa card is lost", "A card for my visa", "visa cardholder"]
    page = show(pages.of_texts(texts, pages.codebook(keywords=["visa card"])), "cluster=1")
    page.get_by_role("link", name="visa card").click()
    expect(page.locator(".rows .text")).to_have_text(texts[:1])


def test_a_whole_cell_is_found_where_no_text_matches_and_offered_where_one_does(show):
    rows = pd.DataFrame(
        {
            "text": ["Lost", "Lost", "No email came"],
            "subcluster": 2,
            "ticket": ["000123", "0001234", "<b>7</b>"],
            "channel": ["Email", "Email", "Phone"],
        }
    )
    page = show(pages.contents(rows, by=["channel"], columns=["ticket"]))
    for query, cell in ("000123", "000123"), (' "000123" ', "000123"), ("<B>7</b>", "<b>7</b>"):
        page.fill("#search", query)
        expect(page.locator("#status strong")).to_have_text("1 matching row")
        expect(page.locator("mark")).to_have_text([cell])
        expect(page.locator(".notice")).to_have_text(
            f"No text matches, so these are the rows with {query.strip()} as their ticket."
        )
    page.fill("#search", "0001")
    expect(page.locator(".rows li")).to_have_count(0)
    page.fill("#search", "email")
    expect(page.locator(".rows .text")).to_have_text(["No email came"])
    page.select_option("#filter-by\\.channel", label="Email")
    expect(page.locator(".rows li")).to_have_count(0)
    page.get_by_role("link", name="2 rows with this as the channel").click()
    expect(page.locator("#status strong")).to_have_text("2 matching rows")
    page.click("#clear")
    page.fill("#search", "phone")
    expect(page.locator("#status strong")).to_have_text("0 matching texts")
    expect(page.locator(".offers")).to_have_text("1 row with this as the channel")
