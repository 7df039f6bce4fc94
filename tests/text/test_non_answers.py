import pytest

from ceil.text.non_answers import non_answers


@pytest.mark.parametrize(
    "texts",
    [
        "n/a|N.A.|x|-|???|0|:)|None.|idk|test 123|see above|no coment",
        "Nothing to add, thanks!|I can’t think of anything|prefer not to say",
        "asdf|sdfgsdfg|jkjkjk|aaaaa|fjdkslfj|йцукен",
        "no sé|weiß nicht|R.A.S.|non lo so|n.v.t.|не знаю|لا يوجد|没有意见|特になし|없어요|ไม่มี",
        "NA|N/A|n/a n/a|NO|XXX|NONE|#N/A|999|--|(blank)|[no response]|no thanks|no no|not sure",
        "No, nothing else|Sorry, no idea|I don't know|I have no further comments|same as above",
        "see Q3|none at this time|nothing comes to mind|I'd rather not say|decline to answer",
        "sin comentarios|nada más, gracias|rien à signaler|keine Angabe|k.A.|niente da aggiungere",
        "nada a declarar|geen idee|vet inte|brak uwag|fikrim yok|tidak ada|нет комментариев",
        "nessun commento|I don't remember|That's all, thanks|not applicable to me",
        "कुछ नहीं|해당 없음|无|不知道|🤷|#NAME?",
    ],
)
def test_texts_that_say_nothing_are_flagged(texts):
    assert [text for text in texts.split("|") if not non_answers([text])[0]] == []


def test_the_body_of_an_empty_message_says_nothing():
    empty = ["<p></p>", "<br>", "&nbsp;", '<div dir="ltr"><br></div>' * 4, "Sent from my iPhone"]
    assert non_answers([*empty, "N/A\n\nVon meinem iPad gesendet"]).all()
    said = ["<div>", "<p>Late</p>", "Late\nSent from my iPhone", "Sent from my iPhone, it bounced"]
    assert not non_answers(said).any()


def test_short_answers_are_not():
    texts = (
        "parking|Nurse|VPN|https|C++|B12|no parking|nothing works|test results|not working|"
        "salads|strengths|couscous|Rechtschreibung|kein Empfang|sin gluten|贵|没有发票|Good"
    ).split("|")
    assert [text for text, flag in zip(texts, non_answers(texts), strict=True) if flag] == []


@pytest.mark.parametrize(
    "texts",
    [
        "It was declined|I got no response|Declined|I was refused|No response|no answer|no reply",
        "No one answered|It is not available|Not available|I can't see it|can't see anything",
        "It was empty|It is blank|I got nothing|Nothing left|No time|I can't add one|can't apply",
        "No reason given|I got no feedback|You don't know anything|It was ok|It is not the same",
        "I can't do the test|My comment is not there|not ok|no no answer|Thanks, no response",
        "sin respuesta|no contesta nadie|no tengo respuesta|no es lo mismo|no se ve nada",
        "pas de réponse|pas applicable pour le moment ici|je ne sais pas voir le commentaire",
        "keine Antwort|nicht weiter|nessuno risponde|non ho niente|sem resposta|não tenho resposta",
        "geen antwoord|het niet|inget svar|nie mam|brak odpowiedzi|cevap yok|tidak ada respon",
        "нет ответа|без ответа|не добавить|لا يوجد رد|कोई नहीं|응답 없음|没有回复|返事がない",
    ],
)
def test_complaints_in_the_words_of_non_answers_are_answers(texts):
    assert [text for text in texts.split("|") if non_answers([text])[0]] == []


def test_titles_codes_and_acronyms_are_not_mashed_keys():
    texts = (
        "AA|AAA|ABC|DK|KA|PP|SAS|WWW|Fed|def|POI|ЛОР|sim|C|R|C#|5G|4K|3D|2FA|E10|W-2|404|2/10|£40|$$$|"
        "👎|LGBTQ|HTTPS|sqlcmd|xmlhttp|"
        "handshakes|Angstschweiß|Herbstpflanze|Tester|Test Lead|QA test|Wert"
    ).split("|")
    assert [text for text in texts if non_answers([text])[0]] == []
