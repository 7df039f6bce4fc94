"""The clauses of a text that could stand alone as a name, without the filler around them.

"Hi, could you help me to cancel order 4417 please?" gives "cancel order".
"""

import re
from collections.abc import Iterator
from functools import cache

from ceil.naming.language import Language
from ceil.naming.tokens import lower

MOST_WORDS = 8
_LONGEST_NAME = 60
LONGEST_UNSPACED = 14
#: Later clauses of a long text seldom say what it is about.
_READ = 240


def _any(words: str) -> str:
    """A pattern for any of these words or patterns, in which "_" stands for a space."""
    return f"(?:{'|'.join(sorted(words.split(), key=len, reverse=True)).replace('_', ' ')})"


# People greet and thank in any language, whichever they go on in.
COURTESY = _any(
    r"h+i+e? he+y+ h[ae]?l+o+w? hy hai dear sirs? madam ma'?am mam bro guys greetings ok(?:ay)? "
    r"good_(?:morning|afternoon|evening|day) pl(?:ease|[sz]+|ese) kindly sorry yes yeah um+ uh+ "
    r"(?:many_|a_big_)?(?:thank_?(?:s|you|u)|thx)(?:_(?:all|so_much|very_much|in_advance))? "
    r"(?:(?:best|kind)_)?regards cheers asap "
    r"hallo guten_(?:tag|morgen|abend) bitte danke vielen_dank hola buen[oa]s_(?:días|tardes) "
    r"por_favor (?:muchas_)?gracias bonjour bonsoir merci(?:_beaucoup)? s'il_vous_pla[iî]t svp "
    r"ciao buongiorno grazie per_favore olá bom_dia obrigad[oa] bedankt alstublieft "
    r"здравствуйте привет пожалуйста спасибо "
    r"مرحبا\u064b? السلام_عليكم شكرا\u064b? من_فضلك لو_سمحت رجاء\u064b? الرجاء يرجى"
)
# What opens a request or a remark, and adds nothing to its subject.
_LEAD_INS = {
    "en": _any(
        r"and but so also just well actually really very still being all(?=_the) to maybe "
        r"the an? my our your for some_of both "
        r"do_to (?:i|we)(?:'?(?:m|ve|d)|'re|_am|_are|_was|_were|_had|_have(?:_been|_got)?|_would)"
        r"(?!_(?:not|never|no)\b) i we (?:i|we)_can(?!_not) how_(?:can|do)_i "
        r"how_(?:could_i|i_(?:can|could)) what_(?:to|do_i_(?:have|need)_to)_do_to "
        r"(?:see|check)(?:ing)?(?=_(?:the|your)_) "
        r"regarding it(?:'s|_is|_was)(?!_not\b) they_(?:are|were)(?!_not\b) "
        r"there(?:'s|_is|_are|_was) (?:can|could|would|will)_(?:you|u|ya|someone|somebody) "
        r"(?:can|could|may)_i(?=_(?:get|have|know|ask)_) (?:like|love|have|got|how|able|going)_to "
        r"(?:want|need|wish|try|tri|look|call|hop|writ|wonder)(?:ed|ing)?_(?:to|for|about|if) "
        r"(?:want|need)(?:ed)? wanna gotta like(?=_(?:an?|some|help|assistance)_) "
        r"(?:get_|some_)?u?(?:help|assist|assistance)(?:_me|_us)?(?:_(?:to|with|in|on))? "
        r"(?:tell|show|give|let)_(?:me|us)(?:_about)? (?:do_not|don'?t)_know know(?:_about)? "
        r"(?:to_)?(?:see|check|find_out|ask)(?:ing)?"
        r"(?=_(?:how|(?:in_)?what|when|where|why|which|if)\b) if "
        r"is_it_(?:possible_to|true_that) (?:think|thought|feel|felt|found)_that think"
    ),
    "de": _any(
        r"und aber ich_(?:möchte|will|würde|brauche|habe) wir_(?:möchten|brauchen) gerne? "
        r"können_sie(?:_mir)? (?:mein|ein)e?n? der die das"
    ),
    "es": _any(r"y pero yo quiero quisiera necesito me_gustaría tengo saber mis? el la los las"),
    "fr": _any(r"et mais je_(?:veux|voudrais|souhaite) j'aimerais savoir mon ma mes le la les"),
    "it": _any(r"e ma vorrei voglio sapere il la mio mia"),
    "nl": _any(r"en maar ik_wil graag mijn de het"),
    "pt": _any(r"e mas eu quero (?:gostaria|preciso)_de preciso saber meu minha os? as?"),
    "ar": _any(
        r"و?لكن لقد [أا]عتقد_[أا]ن [أا]نا [أا]ريد(?!_[أا]ن\b) "
        r"[أا]ود(?!_[أا]ن\b) [أا]حتاج_[إا]لى هل_يمكنك"
    ),
}
_UNSPACED_LEAD_IN = "[你您]好|请问|請問|请|麻烦|我想要?|我要|帮我|我的|我(?!国|们)|すみません"
# What adds nothing at a clause's end: thanks, or a number with the words that lead to it.
_TAIL = _any(r"today now for_me الخاصة?_بي (?:(?:of|for|to|on|in|at|is|the|number)_)*#?\d[\d./-]*")
# A clause that ends in any other stop word was cut short, or does not name what it is about.
_LAST_WORDS = _any(
    r"up out off down over again me nicht (?:sign|log|check|opt)\w*_in at_all "
    r"wh(?:at|ere)_.*_(?:from|for)"
)
_WHOLE = re.compile(rf"\b{_LAST_WORDS}$")
# These lean on another clause, or only say who is writing.
_DEPENDENT = _any(
    r"this_is name_is (?:policy|order|account|phone)_number_is that which_(?:is|was) "
    r"who_(?:was|were) he she they it this as or then although though whether "
    r"in on at of by with from about because dass weil wenn ob als sondern que porque إذا ل[أا]ن"
)
_BREAK = re.compile(
    r"[.:,](?:\s+|$)|\.\.+|[!?;()\[\]|\n\"“”„«»…؟،؛。，！？：；、（）【】《》]+|\s[-–—]+\s"
    r"|,(?!\d)|\s(?=(?:but|because|so that|(?:can|could) (?:you|u)"
    r"|(?:and|so|as) (?:i|we|it|they) (?:am|was|were|is|have|had|need|want|would)"
    r"|i (?:need|want|do not|don't)|ولكن\w*|لكن\w*|لأن\w*)\b)",
)
# A clause is whole without these details: "place an order from Spain".
_ADJUNCT = re.compile(r" (?:for|from|in|on|at|with|during|after|before|when|if|and|by) (?=\w)")
_BEFORE_SUBJECT = r"(?:do|does|did|is|are|was|will|can|has) (?!i |you |there )"
# But a question's verb may follow them: "how long does a transfer from Spain take".
_VERB_LAST = re.compile(rf"(?:wh\w+|how(?: \w+)?) {_BEFORE_SUBJECT}")
# And they are what a question of yes or no asks about: "can dogs travel in the cabin".
_YES_OR_NO = re.compile(_BEFORE_SUBJECT)
# One word cannot be both that detail and the verb.
_LAST_DETAIL = re.compile(r" (?:for|from|in|on|at|with|during|after) (?=(?:the |an? |my )?\w+$)")
_AUXILIARY = (
    r"(?:(?:do|does|did|is|are|was|were|has|have|would|could|should)(?:n'?t)?"
    r"|am|can(?:'?t|not)?|will|won'?t)"
)
_QUESTION = re.compile(
    rf"(?:wh(?:at|o|ere|en|y|ich)|how)(?:'?s| (?:\w+ ){{0,3}}{_AUXILIARY}) "
    r"|(?:do (?:i|you|we|the|my)|have (?:i|you|we)"
    r"|does|did|is|are|was|were|am|can|could|will|should) (?!not )"
)
_END = re.compile(rf"(?: +(?:{COURTESY}|{_TAIL}))+ *$")
_UNFIT = re.compile(
    rf"^{_DEPENDENT}\b|(?:^| )(?:{COURTESY}\b|(?:mrs?|ms|dr)$|\W?\d+\b|ur?\b)"
    r"|\b(?P<twice>\w+) (?P=twice)\b|\bwhom\b"
    r"|[@<>{}=_/]|\d{3}| '| \W+$|[\U0001f300-\U0001faff]|www\."
    r"|[\x00-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff]"
    # A question in the style of a search box: "who covid deaths".
    r"|^wh(?:o|at|en|ere|y) (?!.*\b(?:is|are|was|were|do|does|did|can|will|should|has|have|to|i)\b)"
    # A piece of a question, or one that was asked indirectly: "what hours I can call".
    rf"|^how \w+$|^(?:wh\w+|how) (?:(?!{_AUXILIARY} )\w+ ){{0,2}}(?:i|you|we)\b"
    rf"|^(?:when|where|why) (?!{_AUXILIARY} |to )|^how (?:my|our|your|the) "
    rf"|^how m(?:uch|any) (?!.*\b(?:{_AUXILIARY}|to)\b)"
    # A remark that has lost its subject or its verb, unlike the question "was the bill sent".
    r"|^(?:was|were) (?!(?:i|you|we|there|the|my) |\w+(?<!very|well) \w+ed$)"
    rf"|^the(?:re|ir) (?!{_AUXILIARY} )|^do (?!(?:i|you|we|they|people|not) )\w+(?<!s) have "
)
_COURTESY = re.compile(rf"\b{COURTESY}(?!\w)")


def find_clauses(text: str, language: Language) -> Iterator[tuple[int, int, bool]]:
    """Where each clause starts and ends, and whether it is whole or has lost its last details."""
    lead_in, start = _lead_in(tuple(language.codes)), 0
    read = lower(text[:_READ]).replace("’", "'")
    breaks = [found.span() for found in _BREAK.finditer(read)]
    for end, following in breaks + [(len(read), 0)] * (len(text) <= _READ):
        first, start = start, following
        if end - first < 2 or read.count(" ", first, end) > 2 * MOST_WORDS:
            continue
        if skipped := lead_in.match(read, first, end):
            first = skipped.end()
        if tail := _END.search(read, first, end):
            end = tail.start()
        adjunct = _LAST_DETAIL if _VERB_LAST.match(read, first) else _ADJUNCT
        details = [] if _YES_OR_NO.match(read, first) else adjunct.finditer(read, first, end)
        for stop in [end, *(found.start() for found in details)]:
            clause = read[first:stop].rstrip()
            loose = language.is_stop(clause.rpartition(" ")[2]) and not _WHOLE.search(clause)
            # Where the stop words were taken out, many words in a row make no sentence.
            loose |= len(words := clause.split()) > 3 and not any(map(language.is_stop, words))
            if clause and not loose and is_short(clause) and not _UNFIT.search(clause):
                yield first, first + len(clause), stop == end


def as_sentence(clause: str) -> str:
    """With the mark that an English question lost when it was cut out."""
    return f"{clause}?" if _QUESTION.match(lower(clause).replace("’", "'")) else clause


def is_short(name: str) -> bool:
    """Whether a name fits on a slide."""
    unspaced = 0 if name.isascii() else sum("\u3040" <= character <= "鿿" for character in name)
    fits = len(name) <= _LONGEST_NAME and unspaced <= LONGEST_UNSPACED
    return fits and len(name.split()) <= MOST_WORDS


def has_courtesy(phrase: str) -> bool:
    return bool(_COURTESY.search(lower(phrase)))


def is_courtesy(text: str) -> bool:
    """Whether a text only greets or thanks."""
    rest, n_found = _COURTESY.subn("", lower(text[:_READ]))
    return n_found > 0 and not any(map(str.isalnum, rest))


@cache
def _lead_in(languages: tuple[str, ...]) -> re.Pattern[str]:
    words = "|".join([COURTESY, *(_LEAD_INS[code] for code in languages if code in _LEAD_INS)])
    return re.compile(rf"(?:[^\w#.]|(?:{words})(?=\s|$)|{_UNSPACED_LEAD_IN})*")
