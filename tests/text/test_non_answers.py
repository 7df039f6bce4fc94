import pytest

from ceil.text.non_answers import non_answers


@pytest.mark.parametrize(
    "texts",
    [
        "n/a|N.A.|x|-|???|0|:)|None.|idk|test 123|see above|no coment",
        "Nothing to add, thanks!|I can’t think of anything|prefer not to say",
        "asdf|sdfgsdfg|jkjkjk|aaaaa|fjdkslfj|йцукен",
        "no sé|weiß nicht|R.A.S.|non lo so|n.v.t.|не знаю|لا يوجد|没有意见|特になし|없어요|ไม่มี",
    ],
)
def test_texts_that_say_nothing_are_flagged(texts):
    assert [text for text in texts.split("|") if not non_answers([text])[0]] == []


def test_short_answers_are_not():
    texts = (
        "parking|Nurse|VPN|https|C++|B12|no parking|nothing works|test results|not working|"
        "salads|strengths|couscous|Rechtschreibung|kein Empfang|sin gluten|贵|没有发票|Good"
    ).split("|")
    assert [text for text, flag in zip(texts, non_answers(texts), strict=True) if flag] == []
