"""The hash of a researcher's own code, and of a model's folder."""

import importlib
import sys

import pytest

from ceil.encoding.spec import folder_revision
from ceil.experiments import code

FILES = {
    "first/idea.py": "import importlib\nfrom helpers.cut import cut\nfrom spread import far\n"
    "def keep(): return importlib.import_module('late')",
    "first/helpers/__init__.py": "",
    "first/helpers/cut.py": "from .deeper import cut",
    "first/helpers/deeper.py": "cut = 1",
    "first/late.py": "",
    "first/unused.py": "",
    "first/spread/near.py": "",
    "second/spread/far.py": "",
}


def fresh_hash(path):
    for cached in (code.own_code_hash, code._places_of, code._read):
        cached.cache_clear()
    importlib.invalidate_caches()
    return code.own_code_hash(path)


@pytest.mark.parametrize("edited", FILES)
def test_every_module_that_it_imports_counts_and_no_other(edited, tmp_path, monkeypatch):
    for name, source in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source)
    monkeypatch.setattr(sys, "path", [str(tmp_path / "first"), str(tmp_path / "second"), *sys.path])
    before = fresh_hash("idea.keep")
    (tmp_path / edited).write_text(FILES[edited] + "\n# A comment.")
    assert fresh_hash("idea.keep") == before
    (tmp_path / edited).write_text(FILES[edited] + "\nEDITED = True")
    assert (fresh_hash("idea.keep") == before) == edited.endswith(("unused.py", "near.py"))


def test_one_byte_anywhere_in_a_model_changes_its_revision(tmp_path):
    weights, revisions = tmp_path / "model.safetensors", set()
    for place in (0, 300_000, 999_999):
        weights.write_bytes(bytes(place) + b"\1" + bytes(999_999 - place))
        revisions.add(folder_revision(tmp_path))
    assert len(revisions) == 3


def test_an_import_for_the_type_checker_does_not_count(tmp_path, monkeypatch):
    (tmp_path / "typed.py").write_text(
        "from typing import TYPE_CHECKING\n"
        "if TYPE_CHECKING:\n    import shapes\nelse:\n    import values\ndef keep(): ..."
    )
    monkeypatch.syspath_prepend(tmp_path)
    hashes = []
    for shapes, values in [(0, 0), (1, 0), (1, 1)]:
        (tmp_path / "shapes.py").write_text(f"SIZE = {shapes}")
        (tmp_path / "values.py").write_text(f"SIZE = {values}")
        hashes.append(fresh_hash("typed.keep"))
    assert hashes[0] == hashes[1] != hashes[2]
