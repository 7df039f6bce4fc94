"""Hides e-mail addresses and long numbers in texts that go to a server."""

import regex

#: A local phone number has as many.
_LEAST_DIGITS = 7
#: A number with more is no price, whatever stands beside it.
_MOST_PRICE_DIGITS = 9
#: Scripts that set no spaces between words.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[\w--[{UNSPACED}]]"
# Each pattern takes a whole run, be it one to hide or not, and so reads no character many times.
_EMAIL = regex.compile(
    rf"""(?:{_LETTER}|[.+%-]|\b'\b)++ (?P<domain> [@＠] (?:{_LETTER}|-|\.(?={_LETTER}))++ )?""",
    regex.VERBOSE | regex.VERSION1,
)
_YEAR, _DAY = r"(?:19|20)\d\d", r"[0-3]?\d"
_CURRENCY = r"(?:\p{Sc}|\b(?:USD|EUR|GBP|CHF|INR|JPY|Rs|kr|euros?|dollars?|pounds?)\b)"
_NUMBER = regex.compile(
    rf"""(?P<harmless>
        (?: {_YEAR}[-./]{_DAY}[-./]{_DAY} | {_DAY}[-./]{_DAY}[-./]{_YEAR} | \d{{1,6}}\.\d\d )
        (?![\p{{Pd}}./]?\d) )
    | (?<=(?P<currency>{_CURRENCY})\s?)?
      \+?\(?\d++ (?: (?:[\p{{Zs}}\p{{Pd}}()]{{1,3}}|[./]) \d++ )*+
      (?=\s?(?P<currency>{_CURRENCY})(?!\s?\d))?""",
    regex.VERBOSE,
)
_YEARS = regex.compile(rf"\(?{_YEAR}(?:\D++{_YEAR})*+")


def masked(text: str) -> str:
    """The text with placeholders for its addresses, and for its phone, card and account numbers.

    >>> masked("Paid $1299.00 in 2024. Call 555-010-0199, or write to jo@example.com.")
    'Paid $1299.00 in 2024. Call [number], or write to [email].'
    """
    return str(_NUMBER.sub(_number, _EMAIL.sub(_email, text)))


def _email(match: regex.Match[str]) -> str:
    _, dot, ending = (match["domain"] or "").rpartition(".")
    return "[email]" if dot and not ending.isdigit() else match[0]  # "3@4.50" is a price.


def _number(match: regex.Match[str]) -> str:
    n_digits = sum(map(str.isdigit, match[0]))
    is_price = match["currency"] and n_digits <= _MOST_PRICE_DIGITS
    is_kept = n_digits < _LEAST_DIGITS or is_price or match["harmless"]
    return match[0] if is_kept or _YEARS.fullmatch(match[0]) else "[number]"
