"""A hash of the code that a job runs, so that editing a stage reruns that stage."""

import ast
import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path

_SOURCES = Path(__file__).parents[2]
#: Their values reach each job's params, so a new default or method elsewhere reruns nothing.
_VALUES_ONLY = ("ceil.settings", "ceil.validation", "ceil.methods")


@cache
def code_hash(script: Path, *modules: str, without: tuple[str, ...] = ()) -> str:
    """Covers `script`, `modules` and all of ceil that they import, but no comment or docstring."""

    def file_of(module: str) -> Path | None:
        counts = module.startswith("ceil.") and not module.startswith(_VALUES_ONLY + without)
        return _file_in(_SOURCES, module) if counts else None

    return _hash([script, *map(file_of, modules)], file_of)


@cache
def own_code_hash(path: str) -> str:
    """The same for a class's import path, over the modules in the working folder and PYTHONPATH."""
    folders = [Path(folder) for folder in ["", *os.environ.get("PYTHONPATH", "").split(os.pathsep)]]

    def file_of(module: str) -> Path | None:
        found = (_file_in(folder, module) for folder in folders if module.split(".")[0] != "ceil")
        return next(filter(None, found), None)

    return _hash(map(file_of, accumulate(re.split("[.:]", path), "{}.{}".format)), file_of)


def _hash(files: Iterable[Path | None], file_of: Callable[[str], Path | None]) -> str:
    pending, seen = list(files), dict[Path, str]()
    while pending:
        if (found := pending.pop()) and (path := found.resolve()) not in seen:
            seen[path], imported = _read(path)
            pending += [file_of(m) if m[0] != "." else _file_in(path, m) for m in imported]
    return hashlib.sha256("\0".join(sorted(seen.values())).encode()).hexdigest()[:16]


def _file_in(place: Path, module: str) -> Path | None:
    """A module's file under a folder; or, for a relative import, beside the file `place`."""
    name = module.lstrip(".")
    if dots := len(module) - len(name):
        place = place.parents[dots - 1]
    stem = place.joinpath(*name.split("."))
    return next((p for p in (Path(f"{stem}.py"), stem / "__init__.py") if p.is_file()), None)


@cache
def _read(path: Path) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[bool(ast.get_docstring(node)) :]
    return ast.unparse(tree), list(_imports(tree))


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield (module := "." * node.level + (node.module or ""))
            yield from (module + "." * bool(node.module) + alias.name for alias in node.names)
