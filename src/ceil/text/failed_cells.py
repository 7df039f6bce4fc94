"""Cells that hold a spreadsheet's error, such as #NAME?, in place of what a person wrote."""

import re

#: Stands for the result of a formula that no spreadsheet has worked out.
NO_RESULT = "#NO_RESULT!"
#: As Excel, LibreOffice and Google Sheets write them in their languages. A formula may follow.
ERROR = re.compile(
    "(?s)(#(NAME|NOM|NOME|NAAM|NAMN|NAVN|NIMI|NAZWA|NÁZEV|NÁZOV|NÉV|NUME|IME|NAZIV|AD|ИМЯ|ІМ'Я|ΟΝΟΜΑ"
    "|¿?NOMBRE)[?;]"
    "|#¡?(VALUE|WERT|VALEUR|VALOR|VALORE|WAARDE|VÄRDEFEL|VERDI|VÆRDI|ARVO|ARG|HODNOTA|ÉRTÉK"
    "|VALOARE|DEĞER|ЗНАЧ|ΤΙΜΗ|REF|BEZUG|RIF|VERW|REFERENS|REFERENCE|VIITTAUS|ADR|ODKAZ|HIV|BAŞV"
    "|ССЫЛКА|ΑΝΑΦ|(DIV|DEEL|DIVISION|JAKO|DZIEL|SAYI|ДЕЛ|ΔΙΑΙΡ[.])/0|DĚLENÍ_NULOU|ZÉRÓOSZTÓ"
    "|NUM|ZAHL|NOMBRE|NÚM|GETAL|OGILTIGT|LUKU|LICZBA|ČÍSLO|SZÁM|SAYI|ЧИСЛО|ΑΡΙΘ|NULL|NUL|NULO"
    "|NULLO|LEEG|SKÄRNING|TYHJÄ|ZERO|NULLA|BOŞ|ПУСТО|ΚΕΝΟ|SPILL|ÜBERLAUF|PROPAGATION|EPARS"
    "|DESBORDAMIENTO|DESPEJAR|ESPANSIONE|OVERLOPEN|ПЕРЕНОС|CALC|KALK|ВЫЧИСЛ|FIELD|BLOCKED"
    "|CONNECT|UNKNOWN|BUSY|PYTHON|ERROR|NO_RESULT)!"
    "|#(N/A|NV|N/D|N/B|SAKNAS!|I/T|PUUTTUU!|NENÍ_K_DISPOZICI|HIÁNYZIK|YOK|Н/Д|Δ/Υ|N/D!"
    "|GETTING_DATA)|(Err|Fehler) ?:5[0-4][0-9])( =.*)?"
)
# No formula starts so, but a text such as "=> call me" that a program has saved as one does.
_NO_FORMULA = re.compile(r"=\s*([=<>):*/^&]|$)")


def is_error(cell: object) -> bool:
    """Whether a spreadsheet has put an error such as #NAME? in place of the cell's content."""
    return isinstance(cell, str) and bool(ERROR.fullmatch(cell.strip()))


def formula_cell(formula: str, error: str | None) -> str:
    """What stands for a formula that gave an `error`, or that has no stored result.

    A spreadsheet takes "- too slow" for a formula, which is then the only copy of those words.
    """
    if _NO_FORMULA.match(formula):
        return formula
    may_be_typed = error in (None, "#NAME?") or formula.startswith(("=-", "=+", "=@"))
    return f"{error or NO_RESULT} {formula}" if may_be_typed else str(error)
