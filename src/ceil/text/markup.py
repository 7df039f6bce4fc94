"""What can be told from one text alone: markup, quoted messages, links and ids."""

import html
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from ceil.text.tokens import LINK

_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}\d?|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
# A lone <div> or <int> is something that a text talks about.
_HTML = re.compile(r"</[a-z][\w:]{0,15}>|<br ?/?>|<[a-z]\w{0,9} [\w-]{1,20}=[\"']|^<p>|<!--", re.I)
# Any other element, as those of XML, ends a line.
_INLINE = frozenset("a b i u s em strong span font code small big sub sup mark abbr".split())
_BBCODE = r"b|i|u|s|url|img|color|size|font|center|code|list|spoiler|email"
_LIGHT_MARKUP = [
    (re.compile(pattern, re.I | re.M), replacement)
    for pattern, replacement in [
        (r"_x000D_", ""),  # a carriage return, as Excel stores it
        (r"\[quote[^\[\]]{0,80}\]((?:[^\[]|\[(?!/?quote))*+)\[/quote\]", "\n"),
        (rf"\[(?:{_BBCODE})=[^\[\]]*+\]|\[({_BBCODE})\](?=[^\0]{{0,300}}?\[/\1\])", ""),
        (rf"\[/(?:{_BBCODE})\]", ""),
        (r"!\[[^\[\]]*+\]\([^()\s]*+\)|\[(?:cid|image):[^\[\]]*+\]", ""),
        (r"\[([^\[\]]++)\]\((?:https?:|mailto:|/)[^()\s]*+\)", r"\1"),
        (r"(?<![\w*])\*\*(?=\S)([^*]++)\*\*(?![\w*])", r"\1"),
        (r"^#{1,6} (?=\w)|^```\w*+$", ""),
    ]
]
_ANY_LIGHT_MARKUP = re.compile(r"[\[*#`]|_x000D_")

_WROTE = "wrote|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev"
# Where an export has dropped the line breaks, these still start a quoted message.
_ON = r"\b(?:On|Am|Le|El|Em|Il|Op|Den) [^\n\d]{0,20}\d"
_INLINE_QUOTE = re.compile(
    rf"{_ON}[^\n]{{0,120}}? (?:{_WROTE})\b[^\n:]{{0,80}}:(?= ?>)"
    rf"|{_ON}[^\n]{{0,30}}?\d:\d\d[^\n]{{0,90}}? (?:{_WROTE})\b[^\n:]{{0,80}}:"
    r"|(?<!-)-{3,9} ?(?i:(?:original|forwarded|previous) message) ?---"
    r"|\b(?:Original|Previous|Earlier|Quoted) (?i:message|e-?mail|reply)[\w ]{0,20}:"
    r"|(?<=\S )From: [^\n]{1,90}? (?:Sent|Date): [^\n]{1,60}? (?:To|Subject):"
)
# In any language: lines that start with ">", and the dated line that introduces them.
_QUOTED_LINES = re.compile(r"(?:^(?=.*[\d@]).*+(?<=[:：])\n++)?(?:^>+(?![=>\d]).*+\n?)++", re.M)
# In any language: a rule above an address, or a line or headers with an address and a time.
_REPLY_HEADER = re.compile(
    r"\n--.*+(?<=--)\n[\w ]{1,20}[:：].*@"
    r"|(?<=\n)(?=.*@)(?=.*\d:\d\d).*+(?<=[:：])\n"
    r"|\n\n[\w ]{1,20}[:：](?=.*@).*+\n[\w ]{1,20}[:：](?=.*\d:\d\d).*+\n"
    r"(?:[\w ]{1,20}[:：].*+\n){1,4}\n"
)
_SIGNATURE = re.compile(r"\n-- ?\n")
# The parser of replies is slow, and quadratic. So it gets only the top of a text that has a rule,
# a line that introduces something, or a sender.
_MAY_BE_REPLY = re.compile(r"---|___|\w ?:\n|^\*?(?:From|Von|De|Van|Från|От кого)\*? ?:", re.M)
_REPLY_CHARACTERS = 4000

_ADDRESS = re.compile(rf"{LINK}|(?<![\w.+-])(?:mailto:)?[\w.+-]++@[\w-]++(?:\.[\w-]++)++", re.ASCII)
#: These are removed only if a corpus has many: else "@Override" or "ORA-01031" is a word.
CODES = {
    "handles": re.compile(r"(?<![\w@:])@\w++(?:[.-]\w++)*+(?!\()[:,]?"),
    # An id has five digits in seven characters. Amounts, dates and hexadecimal codes are none.
    "ids": re.compile(
        r"(?<![\w#])#\d{4,}+\b"
        r"|(?<![\w.,$€£-])(?!0x|\d+000\b|[a-z]{5,}+\d++\b|\d{4}-\d\d-\d\d\b|\d{4}-\d{4}\b)"
        r"(?=[\w-]{7})(?=(?:[a-zA-Z_-]{0,24}+\d){5})\w++(?:-\w++)*+(?![.,]\d)",
        re.ASCII,
    ),
}
_ANY_REFERENCE = re.compile(r"[\d@]|://|www\.")
_LEFT_EMPTY = re.compile(r" {0,2}[(\[<] ?[)\]>]| (?=[ ,.?!])")


def without_markup(text: str) -> str:
    plain = text if _HTML.search(text) else _ENTITY.sub(lambda m: html.unescape(m[0]), text)
    if "<" in plain and _HTML.search(plain):
        plain = _html_text(plain)
    if _ANY_LIGHT_MARKUP.search(plain):
        for pattern, replacement in _LIGHT_MARKUP:
            plain = pattern.sub(replacement, plain)
    if plain == text:
        return text
    return "\n".join(filter(None, (" ".join(line.split()) for line in plain.split("\n"))))


def _html_text(text: str) -> str:
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True)
    # The first element spares us the parser's refusal of a document with none.
    root = lxml.html.document_fromstring(b"<br>" + text.encode(errors="replace"), parser)
    parts = []
    for event, element in (walk := lxml.etree.iterwalk(root, events=("start", "end"))):
        parts.append("" if element.tag in _INLINE else "\n")
        if event == "end":
            parts.append(element.tail or "")
        elif element.tag in ("style", "script", "title"):
            walk.skip_subtree()
        elif element.tag == "blockquote":
            parts.append(f"\n> {' '.join(element.text_content().split())}\n")
            walk.skip_subtree()
        else:
            parts.append(element.text or "")
    return "".join(parts)


@lru_cache(maxsize=1024)  # Learning asks about each text of its sample three times.
def without_quotes(text: str) -> str:
    """What the writer added to the messages that they quote or forward, which may be nothing."""
    own = text
    start = (":" in own or "---" in own) and _INLINE_QUOTE.search(own)
    # A writer may answer below lines that are marked as quoted.
    if start and not own[start.end() :].lstrip(" ").startswith(("\n>", "\n\n>")):
        own = own[: start.start()]
    if "\n" in own:
        own = _REPLY_HEADER.split(_QUOTED_LINES.sub("", own), maxsplit=1)[0]
    if "\n" in own and _MAY_BE_REPLY.search(own):
        import quotequail

        if parts := quotequail.unwrap(own[:_REPLY_CHARACTERS]):
            own = parts.get("text_top", "")
    return own.strip()


def without_signature(text: str) -> str:
    return _SIGNATURE.split(text, maxsplit=1)[0].strip()


def without_references(text: str, codes: Iterable[str], is_word: Callable[[str], bool]) -> str:
    """Without links, e-mail addresses and these kinds of `CODES`, but for any that `is_word`."""
    if not _ANY_REFERENCE.search(text):
        return text
    rest = _ADDRESS.sub("", text)
    for kind in codes:
        rest = CODES[kind].sub(lambda code: code[0] if is_word(code[0]) else "", rest)
    return text if rest == text else _LEFT_EMPTY.sub("", rest).strip(":,-| \n")
