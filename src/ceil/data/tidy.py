"""One spelling for texts that look the same, whichever way they came in."""

import re
import unicodedata

# Terminal colours, the padding of fixed-width exports, and byte-order marks of joined files.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\ufeff]")


def tidy(text: str) -> str:
    if not text.isprintable():
        text = _INVISIBLE.sub("", text).replace("\r\n", "\n").replace("\xa0", " ")
    return unicodedata.normalize("NFC", text.strip())
