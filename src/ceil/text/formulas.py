"""The set phrases of letters and machines, and the words by which a writer is heard.

They only guide learning, so a change here leaves stored models as they are. A pattern matches whole
words of `folded` text, and `*` stands for any letters.
"""

import re
from functools import cache

from ceil.text.tokens import TOKEN, UNSPACED, folded, is_capital, n_words

# A line a language: en, de, fr, es, it, pt, nl, Nordic, pl and cs, tr, id, ru and uk, ar, hi, ko,
# zh, ja, th.
_COURTESY = """
    hi|hello|hey|hiya|dear|greetings|good (morning|afternoon|evening|day)|thank*|thx|cheers|regards
    sincerely|faithfully|yours truly|(best|good|warm*) wishes|^(all the )?best$|^warmly|take care
    have a (nice|good|great|lovely)|to whom it may concern|(sorry|apolog*) (to|for|about)|welcome
    hope (this|you|youre|all)|look* forward|appreciated?|^please (advise|help)$|let (me|us) know
    my name is|how (can|may) (i|we) help|look into (that|this)|do not hesitate
    hallo|guten (morgen|tag|abend)|geehrte*|^liebe[rs]?|gru(ss|ssen|sse)|danke?|mfg|lg|mein name ist
    bonjour|bonsoir|salut*|madame|monsieur|cordialement|cdlt|merci|bien a vous|bonne journee
    agreer|dans lattente de|je mappelle|remercie*
    hola|buen[oa]s (dias|tardes|noches)|estimad[oa]s?|saludos?|atentamente|gracias|me llamo
    mi nombre es|quedo (a la espera|atent[oa])
    ciao|buongiorno|buonasera|salve|gentil[ei]|spettabile|grazie|mi chiamo|resto in attesa
    ola|bom dia|boa (tarde|noite)|prezad[oa]s?|atenciosamente|cumprimentos|obrigad[oa]|abracos?
    geachte|^beste|goede(morgen|middag)|groet*|bedankt|mvg
    hej|hei|halsning*|hilsen|mvh|tack|takk?|terveisin|kiitos
    dzien dobry|witam|szanown*|pozdr*|powazaniem|dziekuje|dobry den|dekuji
    merhaba*|sayın|saygılar*|tesekkur*|iyi (calısmalar|gunler)
    halo|selamat (pagi|siang|sore|malam)|terima kasih|salam|hormat
    здравствуйте|привет|добрый (день|вечер)|уважаем*|с уважением|спасибо|дякую|з повагою|вітаю
    السلام عليكم|مرحبا|*تحيات*|*شكرا
    नमस्ते|नमस्कार|धन्यवाद|सादर
    안녕하*|감사합니다|고맙습니다|드림|올림
    [您你]好|尊敬的|谢谢|謝謝|感谢|此致|敬礼|祝好|^我是(?=.{2,3}$)
    お世話にな(っております|ります)|(よろしく|宜しく)お願い(いた|致)?(します|申し上げます)
    こんにちは|ありがとう(ございま(す|した))?|お疲れ様です|敬具|拝啓|と申します
    สวัสดี(ครับ|ค่ะ)?|ขอบคุณ(ครับ|ค่ะ)?
"""
#: What a courtesy may hold beside its set phrase and names, and still say nothing.
_FILLER = """
    you|your|yours|for|the|a|in|to|of|and|or|so|very|much|many|all|any|be|would|will|is|are|it|this
    that|from|we|i|if|have|us|advance|help|time|support|team|there|sir|madam|kind*|best|warm*|with
    reply|response|hear*|soon|well|finds|doing|day|email|message|attention|assistance|questions?
    contact*|bother*|please|need|anything|else|further|veuillez|mes|distingu*
    sehr|und|mit|freundlich*|vielen?|im|fur|voraus|ihre|de|par|votre|vous|pour
    davance|un|muchas|por|su|antemano|met|vriendelijke|med|je|prie|مع|أطيب|خالص
    com|os|melhores|waiting|reading|patience|understanding|consideration|cooperation|lot
"""
_DEVICE = """
    ^sent (from|via|with|using)|^get outlook for|^translated by
    (message|e-?mail) (was|has been) (sent|submitted|generated|scanned) (through|via|from|by|auto*)
    (type|write) your reply above|thank you for (calling|contacting)|verified purchase
    von meinem .*gesendet|^gesendet (von|mit)|^envoye (de|depuis|a partir de)
    ^enviado (desde|do|de)|^inviato da|(verzonden|verstuurd) (vanaf|met)|skickat fran min
    sendt fra min|wysłane z|*(dan|den) gonderildi|dikirim dari|отправлено (из|с)|أرسلت من
    *에서 보냄|发自我的|發自我的|から送信
"""
_NOTICE = """
    (if )?you (have )?(received|are receiving) this|before (you )?print*|we will never ask
    (dont|do not) often get e-?mail|(office|opening) hours are|authori[sz]ed and regulated
    ^this (ticket|request|case) (was|has been) (auto* )?(created|generated) (via|through|from|auto*)
    (^|was )submitted (via|through|from)|save (paper|trees)|^(please )?(tell us|describe your)
    this (e-?mail|message|communication|transmission) (may|and|contains|is (only|solely))
    automat* (message|e-?mail|notification)|(may be|are) recorded|click* here
    excuse (any )?typos|stop receiving these
    diese (e-?mail|nachricht) (enthalt|kann|wurde)|dit (e-?mail)?bericht (is|kan)
    ce (message|courriel) (et|peut)|este (mensaje|correo) (y|puede)|questo messaggio (e i|puo)
"""
#: Words of legal and advertising footers. One of these, and another or one of `_MAIL`, make one.
_LEGAL = """
    confidential*|privileged|addressee*|intended|liabil*|liable|disclaimer|virus*|malware|scanned
    unsubscribe|prohibited|unauthori[sz]ed|registered (in|office)|rights|reserved|copyright
    environment|printing|privacy|external|caution|do not reply|follow us|monitored
    automatically generated|training purposes|views|opinions|outside (of )?(the|our|your)
    vertraulich*|adressat*|irrtumlich|haftung|umwelt|ausdruck*|amtsgericht|handelsregister
    geschaftsfuhr*|confidentiel*|environnement|imprim*|confidencial*|medio ambiente|privilegiad*
    riservat[oaei]|ambiente|stampare|vertrouwelijk*|geadresseerde|konfidentiel*|fortrolig*
    luottamuksel*|poufn*|gizli*|rahasia|конфиденциальн*|سرية|गोपनीय|기밀*|保密|机密|機密|ความลับ
"""
_MAIL = """
    e-?mails?|mail|messages?|communication|attachments?|recipients?|sender|notify|links?|policy
    company|organi[sz]ation|facebook|instagram|twitter|linkedin|paper|recorded|author|vat|england
    nachricht*|empfanger*|absender|informationen|courriel|destinatair*|expediteur|mensaje|correo
    destinatari*|remitente|messaggio|mittente|mensagem|remetente|bericht|afzender|meddelande*
    viesti*|wiadomos*|e-posta|ileti*|mesaj*|pesan|сообщени*|письм*|информаци*|*رسالة|संदेश|메일*
    邮件|郵件|メール|อีเมล
"""
_WRITER = """
    i|im|ive|me|my|mine|ich|mich|mir|mein*|je|jai|mon|ma|mes|moi|yo|mi|mis|mi[oa]
    eu|meu|minha|ik|mijn|jag|jeg|mitt|moj*|mnie|benim|saya|я|мне|меня|мо[йяеи]|मुझे|मेर[ाीे]|我(?!们)|私
"""
_GRIEVANCE = """
    want*|(?<!you )need*|lost|refund*|cancel*|close|closing|replace*|compensat*|money|fix*|call me
    never(?! ask)|still|again|nothing|nobody|wrong*|broken|damaged|faulty|missing|late|slow
    rude|poor|bad|worst|ignored|unhelpful|disgrace*|escalat*|crash*|delete my
    stop(?! receiving these)
    terrible|awful|useless|disgust*|disappoint*|unaccept*|unhappy|angry|ridiculous|scam|fraud
    expensive|overpriced|waited|charged|stolen|leak*|fail*|not work*|(can|could|will|would) you
    mochte|kundig*|storn*|*erstatt*|kaputt|defekt|schlecht*|falsch*|teuer|nie|nichts|enttausch*
    veux|voudrais|souhaite|rembours*|resili*|annul*|jamais|rien|decue?|inaccept*
    quiero|necesito|reembols*|devol*|nunca|nada|inacept*|pesimo|voglio|vorrei|rimbors*|disdire
    quero|preciso|wil|opzeggen|vill|chce|zwrot*|istiyorum|iade|ingin|хочу|верните|возврат*|ужасн*
    [اأ]ريد|*استرداد|चाहिए|환불*|해지*|취소*|退款|退货|取消|注销|投诉|返金|解約|キャンセル|คืนเงิน|ยกเลิก
"""
#: The labels of fields whose values are what the writer came to say.
_REASON = """
    reasons?|subject|topic|issue|problem*|complaint|request|comments?|grund|betreff|anliegen|motif
    objet|raison|motivo|asunto|oggetto|assunto|reden|onderwerp|причина|тема|原因|理由|主题|件名
"""
_COVER = """
    fyi|fwd?|forward*|see|below|attached|message|info*|siehe|unten|weiter*|voir|dessous|transfer*
    abajo|reenv*|sotto|inoltr*|abaixo|encaminh*|onder*|ниже|пересыл*|转发|如下|転送|下記
"""
# A courtesy with more words of its own than this says something: "Thanks to the night nurse".
_MOST_OWN_WORDS = 1.5
_INTRODUCTION = re.compile(r"[Tt]his is\s*($|[A-Z][a-z])")
_INNER_NAME = re.compile(r"(?<=\s)[A-Z][a-z]+\b|^\W*[A-Z][a-z]+\W*$")  # "Mon" is a day
_NO_WORD = re.compile(r"[^\w\u0900-\u0963\u0e31-\u0e4e-]|(?<!\w)-|-(?!\w)|[\d_]")


def is_courtesy(text: str) -> bool:
    """Whether this only greets, thanks or takes leave, or says how the message was sent."""
    if _find(_DEVICE, text) or _INTRODUCTION.match(text):
        return not _find(_GRIEVANCE, text)
    rest, found = _pattern(_COURTESY).subn(" ", _plain(text))
    if not found or _pattern(_GRIEVANCE).search(rest):
        return False
    names = {folded(word) for word in TOKEN.findall(text) if is_capital(word)}
    own = TOKEN.findall(_pattern(_FILLER).sub(" ", rest))
    n_own = n_words(word for word in own if text.isupper() or word not in names)
    # One word may be whom it greets, but after "thanks for" it is what the writer has to say.
    return n_own <= (0 if "for" in rest.split() else _MOST_OWN_WORDS)


def is_notice(text: str) -> bool:
    """Whether this speaks of the message itself, as a legal footer or a warning banner does."""
    legal = _find(_LEGAL, text)
    return bool(
        "©" in text or _find(_NOTICE, text) or (legal and len(legal | _find(_MAIL, text)) > 1)
    )


def has_grievance(text: str) -> bool:
    return bool(_find(_GRIEVANCE, text))


def has_voice(text: str) -> bool:
    """Whether writers speak of themselves here, ask for something or complain."""
    return has_grievance(text) or bool(_find(_WRITER, _INNER_NAME.sub("", text.strip())))


def asks_for_reason(label: str) -> bool:
    return bool(_find(_REASON, label))


def is_cover_note(note: str) -> bool:
    """Whether a note above a quoted message leaves it to that message to say something."""
    few_words = n_words(TOKEN.findall(note)) <= 1
    return not has_grievance(note) and bool(few_words or _find(_COVER, note) or is_courtesy(note))


def _find(patterns: str, text: str) -> set[str]:
    return {match[0] for match in _pattern(patterns).finditer(_plain(text))}


def _plain(text: str) -> str:
    return " ".join(_NO_WORD.sub(" ", folded(text)).split())


@cache
def _pattern(patterns: str) -> re.Pattern[str]:
    lines = (line.strip() for line in folded(patterns).strip().split("\n"))
    either = re.sub(r"(?<!\.)\*", r"\\S*", "|".join(lines))
    # Scripts without spaces have no edges of words.
    edge = rf"(?:(?<!\S)|(?!\S)|(?<=[{UNSPACED}])|(?=[{UNSPACED}]))"
    return re.compile(f"{edge}(?:{either}){edge}")
