"""Cleaning keeps shared wording that says something. Every text here is model-written."""

import csv
from importlib.resources import files

import pytest

from ceil.text.cleaning import Cleaner

with (files("ceil") / "example.csv").open(encoding="utf-8", newline="") as stream:
    TEXTS = [row["text"] for row in csv.DictReader(stream)][:120]


def cleaned(form, passage, every=5):
    texts = [text if row % every else form.format(text, passage) for row, text in enumerate(TEXTS)]
    return Cleaner.learn(texts).clean(texts)[::every]


@pytest.mark.parametrize(
    "sentence",
    [
        "I want to close my account.",
        "The driver was rude.",
        "This keeps happening.",
        "Is there a fee for this?",
        "Thanks for nothing.",
        "Thank you for ruining Christmas.",
        "I would appreciate a full refund.",
        "Please unsubscribe me.",
        "Urgent!",
        "STOP SENDING LETTERS",
        "we are moving abroad",
        "Ich möchte mein Konto kündigen.",
        "Merci de me rappeler.",
        "Прошу закрыть счёт.",
        "Szeretném megszüntetni a fiókomat.",
        "快递太慢了。",
    ],
)
def test_a_frequent_sentence_that_says_something_stays(sentence):
    for form in "{} {}", "{1} {0}", "{}\n\n{}", "{1}\n{0}":
        assert [text for text in cleaned(form, sentence) if sentence not in text] == []


@pytest.mark.parametrize(
    "form",
    [
        "Dear team,\n{} {}\nKind regards,\nAda Example\nHead of Sales",
        "{} {} Sent from my iPhone",
        "{} {}\n\nThis e-mail is confidential. If you are not the addressee, delete it.",
    ],
)
def test_the_wrapper_around_such_a_sentence_goes(form):
    sentence = "I want to close my account."
    assert cleaned(form, sentence) == [f"{text} {sentence}" for text in TEXTS[::5]]


def test_a_forms_reason_stays_and_its_labels_go():
    results = cleaned("Browser: Firefox | Reason: {1} | Message: {0}", "moving house")
    assert results == [f"moving house {text}" for text in TEXTS[::5]]


def test_a_request_above_a_quoted_reply_is_no_cover_note():
    assert set(cleaned("{1}\n\n> {0}", "Please close my account.")) == {"Please close my account."}


@pytest.mark.parametrize(
    "footer",
    [
        "If you have received this email in error please notify the system manager.",
        "Please consider the environment before printing this e-mail.",
        "Diese Nachricht ist vertraulich. Bitte informieren Sie den Absender.",
        "This ticket was created via the web form.",
        "Merci d'avance pour votre aide.",
        "I look forward to hearing from you.",
        "Tämä on automaattinen ilmoitus, johon ei tarvitse vastata. Jos olet saanut sen "
        "vahingossa, poista se ja ilmoita asiasta lähettäjälle pian, sillä sitä ei ole sinulle.",
    ],
)
def test_footers_and_courtesies_go(footer):
    assert cleaned("{}\n\n{}", footer) == TEXTS[::5]


def test_a_sentence_on_every_text_tells_none_apart_and_goes():
    assert cleaned("{1} {0}", "Here is what I think of the shop.", every=1) == TEXTS
