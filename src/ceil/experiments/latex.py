"""Tables for a paper. They need the packages booktabs and graphicx."""

from collections.abc import Sequence

_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def escaped(text: object) -> str:
    return str(text).translate(_SIGNS)


def table_float(caption: str, columns: str, *blocks: Sequence[Sequence[str]]) -> str:
    """Blocks of rows with a rule between them; the first is the head. A wide table shrinks."""
    parts = ["".join(" & ".join(row) + " \\\\\n" for row in block) for block in blocks]
    lines = [
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{caption}}}",
        r"\resizebox{\ifdim\width>\textwidth\textwidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        "\\midrule\n".join(parts) + r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"
