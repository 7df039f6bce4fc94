"""A hash of the code that a job runs, so that editing a stage reruns that stage."""

import ast
import hashlib
import site
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, partial
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

from ceil.base.errors import CeilError

_SOURCES = Path(__file__).parents[2]
#: Their values reach each job's params, so a new default or method elsewhere reruns nothing.
_VALUES_ONLY = (
    "ceil.base.settings",
    "ceil.base.validation",
    "ceil.cluster.methods",
    "ceil.experiments.config",
)
#: They start and record jobs, and decide no result.
_PLUMBING = (
    "ceil.base.errors",
    *(f"ceil.experiments.{name}" for name in ("job", "worker", "hardware", "records", "software")),
)
_FOR_TYPES = ("TYPE_CHECKING", "typing.TYPE_CHECKING")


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
        top, _, below = module.partition(".")
        if top == "ceil":
            return _ceils_file(module)
        own = [place for place in _places_of(top) if not _is_installed(place)]
        files = (_file_in(place, below or "__init__") if place.is_dir() else place for place in own)
        return next(filter(None, files), None)

    modules = _with_parents(path.replace(":", "."))
    if installed := list(filter(_is_installed, _places_of(modules[0]))):
        sources = [file for place in installed for file in sorted(place.rglob("*.py")) or [place]]
        return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    if not (reached := _reached(map(file_of, modules), file_of)):
        raise CeilError(f"{path} has no Python source to record. Name the module that defines it.")
    return _hash(reached)


@cache
def _places_of(name: str) -> list[Path]:
    """A top-level module's source, or a package's folders, where Python would import them."""
    spec = None
    with suppress(ImportError, ValueError):
        spec = find_spec(name)
    places = map(Path, spec.submodule_search_locations or [str(spec.origin)]) if spec else []
    return [place for place in places if place.is_dir() or place.suffix == ".py"]


def _with_parents(module: str) -> list[str]:
    """Importing a module runs its packages' code too."""
    return list(accumulate(module.split("."), "{}.{}".format))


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
            for module in _read(path)[1]:
                # A package of ceil's counts where it is named, as `ceil.cluster.graph` is GRAPH.
                names = [module] if module.startswith((".", "ceil.")) else _with_parents(module)
                pending += [file_of(m) if m[0] != "." else _file_in(path, m) for m in names]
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


def _executed(node: ast.AST) -> Iterator[ast.AST]:
    """Every node but those that are there for the type checker."""
    yield node
    for_types = isinstance(node, ast.If) and ast.unparse(node.test) in _FOR_TYPES
    for child in ast.iter_child_nodes(node):
        if not (for_types and child in getattr(node, "body", ())):
            yield from _executed(child)


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in _executed(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield (module := "." * node.level + (node.module or ""))
            yield from (module + "." * bool(node.module) + alias.name for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
            named = [each.value for each in node.args[:1] if isinstance(each, ast.Constant)]
            yield from filter(None, map(str, named))
