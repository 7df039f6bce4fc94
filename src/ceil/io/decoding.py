"""A file's bytes as text."""

import re

from ceil.base.errors import CeilError

# chardet finds these in English with a few accents, tildes or plus signs.
_UNLIKELY = ("cp437", "hz", "maclatin2", "utf-7")


def decode(data: bytes, given: str | None, name: str, notes: list[str]) -> str:
    """The text in `data`, in the encoding that is given, or else in the one that chardet names."""
    encoding = given or _encoding(data)
    if not encoding:
        raise CeilError(
            f"{name} seems to be a binary file. Save the texts as CSV, JSON, xlsx or Parquet, "
            "or, if it is text, name its encoding with --encoding."
        )
    try:
        text = data.decode(encoding)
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
    # A code page decodes any bytes, those of UTF-16 and of binary files too.
    if given and text.count("\0") > len(text) / 10:
        raise CeilError(f"{name} is not {given}. Name another with --encoding, or leave it out.")
    is_ascii = text.isascii() and len(text) == len(data)
    if not (given or is_ascii or encoding.lower().startswith("utf-8")):
        notes.append(
            f"{name} was read as {encoding}{_example(text)}. "
            "If letters look wrong, name its encoding with --encoding."
        )
    # DOS programs end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a")


def _encoding(data: bytes) -> str | None:
    """None for binary data. All of it is read, as the first accent may come late."""
    import chardet

    return chardet.detect(
        data, max_bytes=len(data) + 1, prefer_superset=True, exclude_encodings=_UNLIKELY
    )["encoding"]


def _example(text: str) -> str:
    """The first word beyond ASCII, by which a reader can check the encoding."""
    if not (found := re.search(r"[^\0-\x7f]\w{0,20}", text)):
        return ""
    before = re.split(r"\W", text[: found.start()][-20:])[-1]
    return f", as in {before + found[0]!r}"
