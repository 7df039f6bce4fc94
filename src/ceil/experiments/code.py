"""A hash of the code that a job runs, so that editing a stage reruns that stage."""

import ast
import hashlib
import re
import site
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, partial
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

_SOURCES = Path(__file__).parents[2]
#: Their values reach each job's params, so a new default or method elsewhere reruns nothing.
_VALUES_ONLY = ("ceil.settings", "ceil.validation", "ceil.methods", "ceil.experiments.config")
#: They start and record jobs, and decide no result.
_PLUMBING = (
    "ceil.errors",
    *(f"ceil.experiments.{name}" for name in ("job", "worker", "hardware", "records", "software")),
)


@cache
def code_hash(script: Path, *modules: str, without: tuple[str, ...] = ()) -> str:
    """Covers `script`, `modules` and all of ceil that they import, but no comment or docstring.

    `without` are modules that this job imports and never calls. `a.*` is all below a package.
    """
    file_of = partial(_ceils_file, without=without)
    return _hash(_reached([script, *map(file_of, modules)], file_of))


def _ceils_file(module: str, without: tuple[str, ...] = ()) -> Path | None:
    skipped = any(fnmatchcase(module, name) for name in _VALUES_ONLY + _PLUMBING + without)
    return _file_in(_SOURCES, module) if module.startswith("ceil.") and not skipped else None


@cache
def own_code_hash(path: str) -> str:
    """The same for an import path, over ceil's modules and those outside installed packages.

    An installed package counts only where the path names it, and then by all of its source.
    """

    def file_of(module: str) -> Path | None:
        source = _source_of(module.partition(".")[0])
        if source is None:
            return _ceils_file(module)
        return None if _is_installed(source) else _file_in(source.parent, module)

    modules = list(accumulate(re.split("[.:]", path), "{}.{}".format))
    if (source := _source_of(modules[0])) and _is_installed(source):
        files = sorted(source.rglob("*.py")) or [source]
        return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:16]
    return _hash(_reached(map(file_of, modules), file_of))


@cache
def _source_of(name: str) -> Path | None:
    """A top-level module's file, or a package's folder. None for ceil, and for what has none."""
    spec = None
    with suppress(ImportError, ValueError):
        spec = find_spec(name) if name != "ceil" else None
    places = [*(spec.submodule_search_locations or []), spec.origin] if spec else []
    return next((Path(place) for place in places if place and Path(place).exists()), None)


def _is_installed(source: Path) -> bool:
    libraries = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    return any(source.is_relative_to(folder) for folder in libraries)


def _hash(files: Iterable[Path]) -> str:
    sources = sorted(_read(path)[0] for path in files)
    return hashlib.sha256("\0".join(sources).encode()).hexdigest()[:16]


def _reached(files: Iterable[Path | None], file_of: Callable[[str], Path | None]) -> set[Path]:
    pending, seen = list(files), set[Path]()
    while pending:
        if (found := pending.pop()) and (path := found.resolve()) not in seen:
            seen.add(path)
            pending += [file_of(m) if m[0] != "." else _file_in(path, m) for m in _read(path)[1]]
    return seen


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
