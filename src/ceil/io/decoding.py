"""A file's bytes as text."""

import codecs
import re
from functools import partial
from itertools import filterfalse, islice
from statistics import multimode

from ceil.base.errors import CeilError

# chardet finds these in English with a few accents, tildes or plus signs.
_UNLIKELY = ("cp437", "hz", "maclatin2", "utf-7")
_PIECES = 1000


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """A stray byte is most often from a line that was pasted or appended on Windows."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("ceil-stray", _as_windows)


def decode(data: bytes, given: str | None, name: str, notes: list[str]) -> str:
    """The text in `data`, in the encoding that is given, or else in the one that chardet names."""
    encoding = given or _encoding(data)
    if not encoding:
        raise CeilError(
            f"{name} seems to be a binary file. Save the texts as CSV, JSON, xlsx or Parquet, "
            "or, if it is text, name its encoding with --encoding."
        )
    is_utf8 = not given and encoding.lower().startswith("utf-8")
    try:
        text = _utf8(data, name, notes) if is_utf8 else data.decode(encoding)
    except LookupError:
        raise CeilError(
            f"{encoding!r} is not the name of an encoding. "
            "Give --encoding one such as utf-8, utf-16, windows-1252, shift-jis or gbk."
        ) from None
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise CeilError(
            f"{name}, line {line}: the text is cut off, or is not {encoding}. "
            "Export it again, or name its encoding with --encoding."
        ) from None
    # Almost any bytes are valid UTF-16, and UTF-16 is valid in most code pages.
    if given and (text.count("\0") > len(text) / 10 or (b"\n" in data and "\n" not in text)):
        raise CeilError(f"{name} is not {given}. Name another with --encoding, or leave it out.")
    if not given and not is_utf8 and not (text.isascii() and len(text) == len(data)):
        if encoding in ("Windows-1252", "ISO-8859-1"):  # Rows in UTF-8 may be joined to it.
            from ftfy import TextFixerConfig, fix_encoding

            exact = TextFixerConfig(restore_byte_a0=False, replace_lossy_sequences=False)
            text = "\n".join(fix_encoding(line, exact) for line in text.split("\n"))
        found = re.search(r"[^\0-\x7f]\w{0,20}", text)
        before = re.split(r"\W", text[: found.start()][-20:])[-1] if found else ""
        shown = f", as in {before + found[0]!r}" if found else ""
        notes.append(
            f"{name} was read as {encoding}{shown}. "
            "If letters look wrong, name its encoding with --encoding."
        )
    # DOS programs end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a")


def _encoding(data: bytes) -> str | None:
    """Of 853 files of 3 to 8,000 texts in 23 languages, chardet reads 851 rightly, and
    charset-normalizer 3.5 reads 685.

    Both rule UTF-8 out at one stray byte, and then name code pages that ftfy cannot undo. So
    chardet is also asked about the file's pieces.
    """
    import chardet

    detect = partial(
        chardet.detect, max_bytes=len(data) + 1, prefer_superset=True, exclude_encodings=_UNLIKELY
    )
    whole = detect(data)["encoding"]
    if not whole or whole.lower().startswith("utf") or data.isascii():
        return whole
    named = [
        chardet.detect(piece[0] + b"\n", include_encodings=["utf-8"], no_match_encoding=None)
        for piece in islice(re.finditer(rb"[\x80-\xff]+", data), _PIECES)
    ]
    if "utf-8" in multimode(each["encoding"] for each in named):
        return "utf-8"
    # Many rows of plain English would make any code page Windows-1252.
    lines = data.split(b"\n")
    telling = [*islice(filter(bytes.isascii, lines), 10), *filterfalse(bytes.isascii, lines)]
    return detect(b"\n".join(telling))["encoding"]


def _utf8(data: bytes, name: str, notes: list[str]) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":
            raise
        line = data.count(b"\n", 0, error.start) + 1
        notes.append(
            f"{name} was read as UTF-8. Its stray bytes, the first on line {line:,}, "
            "were read as Windows-1252."
        )
        return data.decode(errors="ceil-stray")
