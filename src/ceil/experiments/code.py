"""A hash of the code that a job runs, so that editing a stage reruns that stage."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_SOURCES = Path(__file__).parents[2]
#: Their values reach each job's params, so a new default or method elsewhere reruns nothing.
_VALUES_ONLY = ("ceil.settings", "ceil.validation", "ceil.methods")


@cache
def code_hash(script: Path, *modules: str, without: tuple[str, ...] = ()) -> str:
    """Covers `script`, `modules` and all of ceil that they import, but no comment or docstring."""
    pending = [script, *filter(None, map(_file_of, modules))]
    seen: dict[Path, str] = {}
    while pending:
        if (path := pending.pop()) not in seen:
            seen[path], imported = _read(path)
            pending += filter(None, (_file_of(m) for m in imported if not m.startswith(without)))
    return hashlib.sha256("\0".join(sorted(seen.values())).encode()).hexdigest()[:16]


def _file_of(module: str) -> Path | None:
    if not module.startswith("ceil.") or module.startswith(_VALUES_ONLY):
        return None
    stem = _SOURCES.joinpath(*module.split("."))
    return next((p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.is_file()), None)


@cache
def _read(path: Path) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            node.body = node.body[1:]
    return ast.unparse(tree), list(_imports(tree))


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
