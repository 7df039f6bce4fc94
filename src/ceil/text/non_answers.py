"""Finds texts that say nothing: "n/a", "no comment", "???", "asdf".

A non-answer leaves the counts, so a text that may be a complaint, a title or a code is an answer.
"""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from itertools import groupby

import numpy as np

from ceil.base.runtime import remembered
from ceil.text.failed_cells import is_error
from ceil.text.markup import without_markup
from ceil.text.tokens import folded

_MAX_CHARACTERS = 70

_MORE = "( (else|more|much|further|other|special|specific|particular|additional|in particular))*"
_SAY = "(add|say|report|note|mention|share|comment|answer|respond|suggest|tell you|declare)"
_REMARK = "(comment|remark|suggestion|thought|opinion|idea|clue|complaint|concern|issue)s?"
# Each language has whole phrases, and asides that may stand around them. Its words in another
# order say something: "no comment" is a non-answer, and "my comment is not there" is none.
_LANGUAGES = {
    "en": (
        [
            "no|non|nope|nah|nil|null|nan|na|nada|zero|blank|undefined|unknown|unsure",
            "idk|dk|dunno|skip|skipped|pass|ditto|ok|okay|yes|yeah|yep|thanks|thank you|thx|hi",
            "hello|hey|whatever|meh|blah?|tbd|tba|todo|nc|nvm|never ?mind|lol|hm+|um+|uh|eh|huh",
            "maybe|foo( bar)?|nop|because|ignore( this)?|placeholder|who knows|hard to say",
            "((this is )?(just |only )?a )?test( entry| text| only)?|testing|type here",
            "(sample|dummy) (text|entry)|dummy|lorem( ipsum( dolor( sit amet)?)?)?",
            f"((i have|ive got|ive|i got|there is|theres) )?(nothing|nothin|nuffin|nowt){_MORE}"
            f" (to {_SAY}|of note|worth mentioning)",
            f"(nothing|nothin|nuffin|nowt|none){_MORE}"
            "( really)?( (that )?((i )?can think of|(comes?|springs?) to mind))?",
            f"((i have|ive got|ive) )?(no|not a|(dont|do not) have any){_MORE} {_REMARK}"
            f"( to {_SAY})?",
            f"no{_MORE} feedback|no (particular|special|specific|real) reasons?|no reason",
            f"(no|not much|(dont|do not) have (anything|much)){_MORE}( {_REMARK})? to {_SAY}",
            "(i am )?not (applicable|really|sure|much|that i (know|can think) of|answered)",
            f"not (at (this|the) (time|moment|point|stage)|right now|now)|not sure what to {_SAY}",
            f"(do ?nt|do not)( really)? know( what to {_SAY})?|(doesnt|does not) apply( to me)?",
            "(cant|cannot|can not|couldnt|unable to)( really)? "
            "(say|think of (any|anything|one|much)"
            f"{_MORE}|remember|recall)|(cant|cannot|unable to) comment",
            f"((prefer|rather|choose) not( to)?|declined? to|refused? to) {_SAY}",
            f"(dont|do not) (want|wish) to {_SAY}|prefer not to|rather not",
            "(dont|do not) (think so|remember|recall|have any)|(thats|that is) (all|it)",
            "same|(same|(same )?as|see|refer to)( (stated|mentioned|said|per))?( my| the)? "
            r"((above|below|before|earlier|previous|last)( (answer|comment|response|question)s?)?"
            r"|(answer|comment|response)s? (above|below)|(q|question) ?\d+)|above",
            "already (answered|said|stated|mentioned)( above)?|answered (above|already)",
        ],
        "i|im|id|i would|im afraid|really|just|sorry|please|well|honestly|tbh|personally"
        "|currently|unfortunately|at all|whatsoever|so far|for now|right now|today|here|from me"
        "|at (this|the) (time|moment|point|stage)|at present|(very|so) much|(for|to) me",
    ),
    "es": (
        [
            "no|si|ningun[oa]|ns|nc|nsnc|ni|prueba|idem|igual|lo mismo|(muchas )?gracias|ni idea",
            "nada( mas| en especial| en particular)?",
            "(no tengo )?nada( mas)? (que|por) (decir|anadir|agregar|comentar)",
            "(sin|ningun|ninguna|no tengo)( mas)? "
            "(comentarios?|opinion|sugerencias?|observacion(es)?|idea)",
            "no (lo )?se|no (sabe|contesta|aplica|procede)",
            "(ver|igual que|lo mismo que)( el| la)?( respuesta)? (arriba|anterior|antes)",
        ],
        "por (ahora|el momento)|de momento|pues",
    ),
    "fr": (
        [
            "non|oui|aucune?|ras|nsp|neant|idem|merci|essai|bof|sans objet",
            "non (concerne|applicable)",
            "rien( de (plus|special|particulier)| dautre)?",
            "(je nai )?rien( de (plus|special)| dautre)? a (dire|ajouter|signaler|declarer)",
            "(sans|aucune?|pas de) (commentaires?|avis|idee|remarques?)|pas (davis|didee)",
            "(je )?(ne )?sais pas|ne se prononce pas|(voir|comme|cf) (ci dessus|plus haut)",
        ],
        "pour le moment|du tout",
    ),
    "de": (
        [
            "nein|ja|keine[ns]?|ka|entfallt|egal|danke|dito|nicht zutreffend|trifft nicht zu",
            "(nichts|nix)( weiter| weiteres| besonderes)?( zu sagen| hinzuzufugen)?",
            "keine?n?( weiteren?)? (kommentare?|ahnung|angaben?|meinung|anmerkung(en)?|idee)",
            "(ich )?weiss( ich| es)? nicht|(siehe|wie) oben|(mir fallt|fallt mir) nichts ein",
        ],
        "gar|leider",
    ),
    "it": (
        [
            "no|nessun[oa]|boh|prova|grazie|non (lo )?(so|saprei)|non applicabile",
            "(vedi|come) sopra|non ho (niente|nulla)( altro)? da (dire|aggiungere|segnalare)",
            "(niente|nulla)( altro| (di|in) particolare)?( da (dire|aggiungere|segnalare))?",
            "(nessuna?|non ho) (comment[oi]|idea)",
        ],
        "",
    ),
    "pt": (
        [
            "nao|nenhuma?|teste|obrigad[oa]|nao (sei( dizer)?|se aplica)|ver acima",
            "nada( mais)?|(nao tenho )?nada( mais)? a (declarar|acrescentar|dizer|comentar)",
            "(sem|nenhuma?|nao tenho)( mais)? (comentarios?|ideia|opiniao)",
        ],
        "",
    ),
    "nl": (
        [
            "nee|nvt|bedankt|(niets|niks)( te melden)?|niet van toepassing|zie (hier)?boven",
            "geen( (idee|commentaar|mening|opmerking(en)?))?|(ik )?weet( ik| het)? niet",
        ],
        "",
    ),
    "sv, da, no": (
        [
            "nej|nei|inget|ingenting|intet|(ingen|inga)( (kommentar(er)?|aning))?",
            "(vet|ved) (inte|ikke|ej)",
        ],
        "",
    ),
    "pl": (
        [
            "nie( (wiem|dotyczy))?|nic|(nie mam )?nic do dodania|brak",
            "(brak|bez|nie mam) (uwag|zdania|komentarza)",
        ],
        "",
    ),
    "tr": (["hayır|hiç|hiçbir şey|bilmiyorum|((yorum|yorumum|fikrim|bir şey) )?yok"], ""),
    "id": (["(tidak|gak|nggak)( (ada( komentar)?|tahu|tau))?"], ""),
    "ru, uk": (
        [
            "нет|да|тест|хз|спасибо|ничего( особенного)?|(я )?не знаю|см выше|ні|немає|нічого",
            "(без|нет|немає) (комментариев|коментарів)|комментариев нет",
            "нечего( (сказать|добавить))?|затрудняюсь( ответить)?",
        ],
        "",
    ),
    "ar": (
        [
            "لا|بدون|شكرا|نعم|تجربة|لا (أعرف|أعلم|أدري|ينطبق|يوجد)",
            "(لا|لا يوجد|بدون|ليس لدي|لا يوجد لدي) (شيء|شئ|شي|تعليق)",
        ],
        "",
    ),
    "hi": (["((कुछ|पता|कोई टिप्पणी) )?नहीं|नहीं पता|((kuch|pata) )?nahi"], ""),
    "ko": (
        ["없음|없습니다|없어요|없다|모름|몰라요|모르겠습니다|모르겠어요|테스트"],
        "의견|해당|잘|특별히|딱히|사항",
    ),
    "zh": (
        [
            "(暂时?|暫時?|目前|我|都)?([无無]|[没沒]有?)(什么|什麼|啥|其他|特别)*"
            "(意见|意見|建议|建議|评论|評論|想法|可说的?|好说的)?了?",
            "我?不(知道|清楚|适用|適用)?|同上|[见見]上|测试|測試|谢谢|謝謝|好的|随便|嗯+",
        ],
        "",
    ),
    "ja": (
        [
            "(特に|とくに|何も|なにも|該当|コメント|意見|は)*"
            "(なし|無し|ない|無い|ありません|ございません)(です)?",
            "(わ|分)か(りません|らない)|不明|テスト|ノーコメント|いいえ|ツ",
        ],
        "",
    ),
    "th": (["ไม่(มี|ทราบ|รู้)(ความคิดเห็น|ครับ|ค่ะ)*"], ""),
}
_POLITE = re.compile(
    "^(nope|no(?= (no|not|nothing|nada)\\b)|non(?= rien)|nein) "
    "| (thanks|thank you|gracias|merci|danke|grazie|obrigad[oa]|bedankt|спасибо)$"
)
# In brackets, these are what an export writes in an empty cell. Bare, they may be complaints.
_PLACEHOLDER = re.compile(
    r"[(\[<{-]+ ?(no (answer|response|text|data)( given| provided)?|not (available|provided)"
    r"|left blank|empty|void|declined|refused) ?[)\]>}-]+"
)
_DEVICE = re.compile(
    r"^(sent from( my)?|get outlook for|von meinem|envoyé (de|depuis) mon|enviado (desde mi|do meu)"
    r"|inviato da|verstuurd vanaf mijn) (iphone|ipad|ios|android|galaxy|samsung( galaxy)?|outlook)"
    r"( (smartphone|phone|device|gesendet))?\.?\Z",
    re.I | re.M,
)
_MISSPELT = ("nothing", "comment", "comments", "applicable")
_ROWS_OF_KEYS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_RUNS_OF_KEYS = folded(
    f"{' '.join(_ROWS_OF_KEYS)} azertyuiop qwertzuiop qsdfghjklm йцукенгшщз фывапролд abcdefg"
)
_SHORT_RUNS = "asd sdf dfg fgh ghj hjk jkl qwe zxc abc xyz ицу фыв".split()
#: In capitals, other short words are acronyms: AAA, ABC, DK.
_IN_CAPITALS = re.compile(
    "N[AO]|NON|NIL|NAN|NAH|NEE|NIE|NE[IJ]|N[AÃ]O|NVT|NSP|RAS|YOK|OUI|YES|OK|IDK|TBD|X+|НЕТ|ДА"
)
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0e31-\u0e4e])+")
_ASIDE = re.compile(r"^(sorry|well|honestly), |, (sorry|really|tbh|honestly)\W*$")
_CLAUSE_END = re.compile(r"[,;!?。，、！]|\.(?=\s+\w\w)|\s-\s")


@remembered
def non_answers(texts: Sequence[str]) -> np.ndarray:
    """For each text, whether it says nothing. Other texts play no part."""
    typed = map(_typed, texts)
    return np.array([len(text) <= _MAX_CHARACTERS and _says_nothing(text) for text in typed], bool)


def _typed(text: str) -> str:
    """Cleaning leaves a text whole that is all wrapper, as the body of an empty e-mail is."""
    if text[:1] in "<&" and not without_markup(text):
        return ""
    return _DEVICE.sub("", text).strip() if len(text) <= 2 * _MAX_CHARACTERS else text


def _says_nothing(text: str) -> bool:
    if is_error(text):
        return True
    if not any(map(str.isalpha, text)):
        return _is_filler(text)
    if re.fullmatch(r"[CR]|\w[+#]+", text) or (
        len(text) in (2, 3)
        and text.isalpha()
        and text.isupper()
        and not _IN_CAPITALS.fullmatch(text)
    ):
        return False
    text = folded(text)
    clauses = filter(None, map(_WORD.findall, _CLAUSE_END.split(_ASIDE.sub("", text))))
    return bool(_PLACEHOLDER.fullmatch(text)) or all(map(_is_empty, clauses))


def _is_filler(text: str) -> bool:
    """Marks, or a number such as 0, 999 or 123. But 404, 2/10, $$$ and an emoji say something."""
    if any(unicodedata.category(mark) in ("So", "Sc") for mark in text.replace("🤷", "")):
        return False
    return not any(map(str.isdigit, text)) or bool(
        re.fullmatch(r"-?(\d|0+|1{3,}|9{2,}|123(4(5(6(7(8(90?)?)?)?)?)?)?)(\.0*)?", text)
    )


def _is_empty(words: list[str]) -> bool:
    if words[0].startswith("test") and all(w == "test" or w.isdigit() for w in words[1:]):
        words = [words[0].rstrip("0123456789")]
    if all(len(word) == 1 and word.isalpha() for word in words):  # x, n/a, k.A., R.A.S.
        words = ["na"] if set(words) == {"n", "a"} else ["".join(words)]
        if len(words[0]) == 1 and words[0] < "\u0e00":
            return True
    # "Commento" is no slip for "comment".
    if len(words) <= 2 and len(words[-1]) > 5 and words[-1][0] in "nca" and not _is_phrase(words):
        words[-1:] = get_close_matches(words[-1], _MISSPELT, 1, 0.85) or words[-1:]
    words = [word for word, _ in groupby(words)]
    return _is_phrase(words) or all(map(_is_mashed, words))


def _is_phrase(words: list[str]) -> bool:
    """One phrase, perhaps with a "no" or a "thanks" beside it."""
    return bool(_phrases().fullmatch(_POLITE.sub("", " ".join(words))))


@cache
def _phrases() -> re.Pattern[str]:
    languages = (
        f"(({asides}) )*({'|'.join(phrases)})( ({asides}))*"
        for phrases, asides in _LANGUAGES.values()
    )
    return re.compile(folded("|".join(languages)))


def _is_mashed(word: str) -> bool:
    """Whether a word is a repeat, a run of keys, or what fingers do on the middle row."""
    if re.fullmatch(r"([^\W\d])\1+", word):
        return word != "www" and (len(word) > 2 or word in ("xx", "zz"))
    if len(word) < 5:
        run = len(word) == 4 and word in _RUNS_OF_KEYS and word != "wert"
        return run or word in _SHORT_RUNS
    if word in _RUNS_OF_KEYS or word[::-1] in _RUNS_OF_KEYS:
        return True
    if not (word.isascii() and word.isalpha()):
        return False
    top, middle, bottom = (sum(map(row.__contains__, word)) / len(word) for row in _ROWS_OF_KEYS)
    if re.match("asdf|qwer|zxcv|asdasd|qweqwe|zxczxc", word):
        return True
    if re.fullmatch(r"(..+?)\1{2,}|(..).?(?:\2.?){2,}", word):
        return max(top, middle, bottom) > 0.9
    consonants = max(map(len, re.split("[aeiouy]", re.sub("s?ch|[st]h", "c", word))))
    return consonants >= (4 if middle >= 0.8 else 6 if middle >= 0.6 else max(len(word), 8))


def are_codes(texts: Sequence[str]) -> bool:
    """Whether these distinct texts are codes, among which "1" or "x" is as good as any other.

    Then no more than a tenth seems to say something, or most of those have no letter.
    """
    others = [text for text, empty in zip(texts, non_answers(texts), strict=True) if not empty]
    n_worded = sum(any(map(str.isalpha, text)) for text in others)
    return 10 * len(others) <= len(texts) or 2 * n_worded < len(others)
