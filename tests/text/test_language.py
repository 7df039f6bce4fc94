import csv
from importlib.resources import files

import numpy as np
import pytest

from ceil.text.language import in_main_language, needs_multilingual

with (files("ceil") / "example.csv").open(encoding="utf-8", newline="") as stream:
    ENGLISH = [row["text"] for row in csv.DictReader(stream)]

FOREIGN = {
    "German": ["Paket nicht angekommen", "Passwort vergessen", "Wo ist meine Bestellung?"],
    "Spanish": ["Leche entera sin lactosa", "Pan de molde integral", "Zumo de naranja"],
    "French": ["Mot de passe oublié", "Je veux un remboursement", "Où est mon colis ?"],
    "Dutch": ["pakket niet ontvangen", "wachtwoord vergeten", "ik wil mijn geld terug"],
    "Chinese": ["我的包裹在哪里", "退款", "iPhone 密码忘了"],
    "Japanese": ["荷物が届きません", "パスワードを忘れました"],
    "Thai": ["พัสดุของฉันอยู่ที่ไหน", "ลืมรหัสผ่าน"],
    "Russian": ["Где моя посылка?", "Забыл пароль"],
    "Arabic": ["أين طلبي؟"],
}


@pytest.mark.parametrize("language", FOREIGN)
def test_other_languages_need_it(language):
    assert needs_multilingual(FOREIGN[language])


@pytest.mark.parametrize(
    "texts",
    [
        ENGLISH,
        [],
        ["", " "],
        ["123", "4.5", "007"],
        ["😀", "🎉🎉", "❤️"],
        ["ok", "refund", "pizza", "hi", "café menu"],
        ["hello"],
        ["senate vote budget delay", "striker injury cup final", "oil price opec cut"],
        ["NullPointerException in getView()", "std::vector<int> resize", "git rebase -i HEAD~3"],
        ["hepatic glucose metabolism in rats", "renal carcinoma", "TNF-α inhibitors in vitro"],
        ["SKU-1182-XQ", "SKU-9921-ZK", "https://example.com/de/hilfe", "jan@example.com"],
    ],
)
def test_english_and_texts_without_words_do_not(texts):
    assert not needs_multilingual(texts)


def test_a_few_foreign_texts_are_not_enough_but_a_twentieth_is():
    foreign = [text for texts in FOREIGN.values() for text in texts]
    assert not needs_multilingual(ENGLISH + foreign[:6])
    assert needs_multilingual(ENGLISH + foreign)


def test_foreign_texts_at_the_end_of_a_long_list_are_seen():
    german = [f"Meine Bestellung {number} ist nicht angekommen" for number in range(300)]
    assert needs_multilingual(ENGLISH + german)


def test_plain_english_does_not_load_the_identifier(monkeypatch):
    monkeypatch.delattr("ceil.text.language._identifier")
    assert not needs_multilingual([*ENGLISH, "a café in Los Angeles"])


def test_a_text_in_a_second_language_borrows_the_words_of_its_nearest():
    german = [f"Meine Bestellung {number} ist leider nicht angekommen" for number in range(20)]
    vectors = np.eye(len(ENGLISH))
    mixed = in_main_language(ENGLISH + german, np.vstack([vectors, vectors[40:60]]))
    assert mixed == ENGLISH + ENGLISH[40:60]
    assert in_main_language(german, vectors[:20]) == german
