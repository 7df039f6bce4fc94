"""Bytes to text, in an encoding that is either certain or said aloud."""

import codecs
import re
from contextlib import suppress
from itertools import islice

from ceil.errors import CeilError

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
}
_LEGACY = {
    **{f"cp{page}": f"Windows-{page}" for page in (1252, 1250, 1251, 1253, 1254, 1255, 1256)},
    "cp874": "Windows-874",
    "cp932": "Shift JIS",
    "gb18030": "GB 18030",
    "cp949": "EUC-KR",
    "cp950": "Big5",
    "mac_roman": "Mac Roman",
}
_SAMPLE = 2**18
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
# What a wrong code page leaves: capitals and signs inside words, and bytes that it lacks.
_GARBLED = re.compile(r"[a-z][ÀÃÕÒÓŽ](?![A-Z])|[a-z][³¹¿±¶¼¾¥ˆ‡][a-z]|\ufffd")
_RARELY_WESTERN = re.compile(r"[^\x00-\x7f]{4,}|ì[a-z]|[ðýþ]")


def decode(data: bytes, name: str, notes: list[str]) -> str:
    """The text in `data`, without a byte-order mark. A guess adds a note."""
    marked = next((codec for mark, codec in _MARKS.items() if data.startswith(mark)), None)
    if wide := marked or _unmarked_utf16(data[:_SAMPLE]):
        text = _decode_wide(data, wide, name)
        _refuse_binary(text, name)
        if not marked:
            notes.append(_guessed(name, wide))
    else:
        _refuse_binary(data[:_SAMPLE].decode("latin-1"), name)
        text = _decode_narrow(data.removeprefix(codecs.BOM_UTF8), name, notes)
    # DOS programs end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a")


def _guessed(name: str, encoding: str) -> str:
    return (
        f"{name} is not UTF-8, so it was read as {encoding}. "
        "If letters look wrong, save it as UTF-8."
    )


def _unmarked_utf16(sample: bytes) -> str | None:
    """Spaces, digits and line ends leave zero bytes, nearly all on one side of each pair."""
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) <= max(1, len(sample) // 50, 8 * min(even, odd)):
        return None
    return "UTF-16BE" if even > odd else "UTF-16LE"


def _decode_wide(data: bytes, encoding: str, name: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise CeilError(
            f"{name}, line {line}: the {encoding} text is cut off or damaged. Export it again."
        ) from None


def _refuse_binary(text: str, name: str) -> None:
    sample = text[:_SAMPLE]
    controls = len(_CONTROL.findall(sample))
    if controls > max(2, len(sample) // 50) or controls > len(sample) / 4:
        raise CeilError(
            f"{name} is a binary file, not text. Save the texts as CSV, JSON, xlsx or Parquet."
        )


def _decode_narrow(data: bytes, name: str, notes: list[str]) -> str:
    with suppress(UnicodeDecodeError):
        return data.decode()
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    text = decoder.decode(data)
    unfinished = decoder.getstate()[0]
    stray = _STRAY_BYTE.subn("", text)[1]
    valid = _BEYOND_ASCII.subn("", text)[1] - stray
    # A single last byte in otherwise plain text is more likely "café" than half a character.
    if unfinished and not stray and (valid or len(unfinished) > 1):
        line = text.count("\n") + 1
        raise CeilError(
            f"{name}, line {line}: the file is cut off inside a character. Export it again."
        )
    if stray and valid >= stray:
        return _mend(text + decoder.decode(b"", final=True), name, notes)
    encoding = _legacy_encoding(data)
    notes.append(_guessed(name, _LEGACY[encoding]))
    return data.decode(encoding, "replace")


def _mend(text: str, name: str, notes: list[str]) -> str:
    """UTF-8 with some Windows-1252 in it, as when two exports were joined."""
    line = _STRAY_BYTE.split(text, maxsplit=1)[0].count("\n") + 1
    notes.append(
        f"{name} mixes encodings, first on line {line}: "
        "the bytes that are not UTF-8 were read as Windows-1252."
    )
    return _STRAY_BYTE.sub(
        lambda byte: byte[0].encode(errors="surrogateescape").decode("cp1252", "replace"), text
    )


def _legacy_encoding(data: bytes) -> str:
    """Windows-1252 unless it reads badly: detectors confuse its kin on a few accents."""
    lines = re.finditer(rb"(?m)^[^\n\x80-\xff]*[\x80-\xff].*", data)
    sample = b"\n".join(line[0] for line in islice(lines, 2000))
    western = sample.decode("cp1252", "replace")
    tolerated = len(_BEYOND_ASCII.findall(western)) / 10
    candidates = [
        encoding
        for encoding in _LEGACY
        if len(_GARBLED.findall(sample.decode(encoding, "replace"))) <= tolerated
    ]
    looks_western = sum(map(len, _RARELY_WESTERN.findall(western))) <= tolerated
    if not candidates or ("cp1252" in candidates and looks_western):
        return "cp1252"

    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=candidates, preemptive_behaviour=False).best()
    possible = best.could_be_from_charset if best else []
    return next((encoding for encoding in candidates if encoding in possible), candidates[0])
