"""Finds texts that say nothing: "n/a", "no comment", "???", "asdf"."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from ceil.runtime import remembered

_MAX_CHARACTERS = 70


def _folded(text: str) -> str:
    """In lower case, without accents and apostrophes."""
    text = unicodedata.normalize("NFKD", text.casefold())
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f\u064b-\u065f'’`]", "", text))


# A non-answer has one of a language's first words, and nothing else but its second words. So
# "nothing more to add" is one, and "nothing works" is not.
_LANGUAGES = {
    "en": (
        "no not none non nope nah nothing nothin nil null nan na nada zero blank empty void "
        "undefined unknown unsure idk dk dunno dont cant cannot skip skipped pass test testing "
        "same above below previous ditto ok okay k yes yeah yep thanks thank thx hi hello hey "
        "whatever meh blah bla tbd tba todo nc nvm nevermind lol hmm hm um uh eh huh maybe foo "
        "lorem decline declined refused nop nuffin nowt answered because ignore placeholder "
        "unable dummy see",
        "a i id im ive it its is was to at as of on for in my me the this that thats there be do "
        "can could would have has got you all any anything else more much other further additional "
        "add say said tell report note mention share think know sure idea ideas clue opinion "
        "comment comments remark remarks feedback suggestion suggestions thoughts answer answered "
        "response applicable available relevant apply does doesnt really just right now time "
        "moment present today yet far so well sorry please see refer before earlier last already "
        "stated mentioned question special particular specific comes come springs mind prefer "
        "rather want wish remember recall only given provided left ipsum dolor sit "
        "amet entry text honestly point stage here n q one tbh whatsoever reason reasons issues "
        "complaints concerns worth mentioning anymore currently personally afraid unfortunately",
    ),
    "es": (
        "no nada ninguno ninguna ningun sin ns nc ni prueba idem igual mismo gracias si arriba",
        "se lo que mas por el la de en ahora momento comentario comentarios aplica procede tengo "
        "decir anadir agregar comentar idea ni opinion respuesta sabe contesta ver anterior antes "
        "especial particular sugerencia observaciones muchas",
    ),
    "fr": (
        "non rien aucun aucune sans pas ras nsp neant idem merci oui essai dessus bof",
        "je ne sais a de le pour dire ajouter signaler declarer commentaire commentaires avis "
        "objet idee remarque special particulier plus voir ci moment concerne applicable du tout",
    ),
    "de": (
        "nein nichts nix kein keine keinen nicht ka entfallt egal danke ja oben dito",
        "ich weiss kommentar kommentare ahnung angabe angaben meinung anmerkung anmerkungen idee "
        "zutreffend trifft zu sagen hinzuzufugen weiter weiteres weiteren besonderes siehe wie "
        "mir fallt ein gar",
    ),
    "it": (
        "no niente nulla nessuno nessun nessuna non boh prova grazie sopra",
        "lo so saprei da dire aggiungere segnalare commento commenti idea vedi come applicabile "
        "in di particolare altro ho",
    ),
    "pt": (
        "nao nada nenhum nenhuma sem teste obrigado obrigada sim acima",
        "sei a se aplica declarar acrescentar dizer comentar comentario comentarios tenho ideia "
        "opiniao resposta ver mais",
    ),
    "nl": (
        "nee niets niks geen niet nvt bedankt boven",
        "ik weet het idee commentaar mening opmerking opmerkingen van toepassing zie te melden",
    ),
    "sv, da, no": (
        "nej nei inget ingen inga ingenting intet inte ikke ej",
        "vet ved kommentar kommentarer aning",
    ),
    "pl": ("nie nic brak bez", "wiem mam dotyczy uwag zdania komentarza do dodania"),
    "tr": ("yok hayır hiç hiçbir bilmiyorum", "yorum yorumum fikrim bir şey"),
    "id": ("tidak gak nggak", "ada tahu tau komentar"),
    "ru, uk": (
        "нет не ничего нечего без тест хз спасибо да выше затрудняюсь ні немає нічого",
        "я знаю комментариев сказать добавить ответить ответа см особенного коментарів",
    ),
    "ar": ("لا بدون ليس شكرا نعم تجربة", "شيء شئ شي يوجد تعليق أعرف أعلم أدري ينطبق لدي"),
    "hi": ("नहीं nahi", "कुछ पता कोई टिप्पणी kuch pata"),
    "ko": (
        "없음 없습니다 없어요 없다 모름 몰라요 모르겠습니다 모르겠어요 테스트",
        "의견 해당 잘 특별히 딱히 사항",
    ),
}
_VOCABULARY = [
    (set(_folded(first).split()), set(_folded(f"{first} {second}").split()))
    for first, second in _LANGUAGES.values()
]
_KNOWN = set().union(*(known for _, known in _VOCABULARY))
_PHRASES = {"whoknows", "hardtosay", "sampletext", "typehere", "ツ"}
_MISSPELT = ("nothing", "comment", "comments", "applicable")
_UNSPACED = re.compile(
    "(?:暂时?|暫時?|目前|我|都)?(?:[无無没沒]有?|不)"
    "(?:什么|什麼|啥|其他|特别|意见|意見|建议|建議|评论|評論|想法|可说的?|好说的|知道|清楚|适用|適用|了)*"
    "|同上|[见見]上|测试|測試|谢谢|謝謝|好的|随便|嗯"
    "|(?:特に|とくに|何も|なにも|該当|コメント|意見|は)*(?:なし|無し|ない|無い|ありません|ございません)(?:です)?"
    "|(?:わ|分)か(?:りません|らない)|不明|テスト|ノーコメント|いいえ|ไม่(?:มี|ทราบ|รู้)(?:ความคิดเห็น|ครับ|ค่ะ)*"
)
# Rows of keys, as they read without accents.
_KEYS = "qwertyuiop asdfghjkl zxcvbnm azertyuiop qwertzuiop qsdfghjklm ицукенгшщз фывапролд abcdefg"
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0900-\u0963\u0e31-\u0e4e])*")


@remembered
def non_answers(texts: Sequence[str]) -> np.ndarray:
    """For each text, whether it says nothing. Other texts play no part."""
    return np.array([len(text) <= _MAX_CHARACTERS and _says_nothing(text) for text in texts], bool)


def _says_nothing(text: str) -> bool:
    words = _WORD.findall(_folded(text))
    joined = "".join(words)
    if len(joined) <= 1 and joined < "\u0e00":
        return not re.search(r"[^\W\d][\d+#]", text)  # C++, B12
    if len(words) <= 2 and len(words[-1]) > 5 and words[-1][0] in "nca" and words[-1] not in _KNOWN:
        words[-1:] = get_close_matches(words[-1], _MISSPELT, 1, 0.85) or words[-1:]
    if all(len(word) == 1 for word in words):  # n/a, k.A., R.A.S.
        words = ["na"] if set(words) == {"n", "a"} else [joined]
    return (
        any(known.issuperset(words) and not first.isdisjoint(words) for first, known in _VOCABULARY)
        or joined in _PHRASES
        or bool(_UNSPACED.fullmatch(joined))
        or all(map(_is_mashed, words))
    )


def _is_mashed(word: str) -> bool:
    """Whether a word is a repeat, a run of keys, or too short of vowels for an abbreviation."""
    if re.fullmatch(r"(.)\1+", word):
        return word < "\u0e00" or len(word) > 2
    if len(word) >= 3 and (word in _KEYS or word[::-1] in _KEYS or word == "xyz"):
        return word not in ("wer", "wert", "tre", "ert")
    if len(word) < 5 or not word.isascii():
        return False
    one_row = max(sum(map(row.__contains__, word)) for row in _KEYS.split()[:3]) / len(word)
    if re.fullmatch(r"(..+?)\1+|(..).?(?:\2.?){2,}", word):
        return one_row > 0.7
    consonants = max(map(len, re.split("[aeiouy]", re.sub("s?ch|th", "c", word))))
    home_row = sum(letter in "asdfghjkl" for letter in word) >= 0.8 * len(word)
    return consonants >= (4 if home_row else 6) or word[:4] in ("asdf", "qwer", "zxcv")
