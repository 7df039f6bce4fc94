"""Writes docs/config.md's keys and the config's JSON schema from the settings' dataclasses."""

import inspect
import json
import re
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ceil.base.settings import Settings
from ceil.experiments.config import AuditSettings, Config, ConstrainedSettings, Dataset, Upstream

ROOT = Path(__file__).parents[1]
MARK = "<!-- `make reference` writes what follows. -->\n"
SECTIONS = {section.name: section.type for section in fields(Settings)} | {
    "constrained": ConstrainedSettings,
    "audit": AuditSettings,
}


def descriptions(kind: Any) -> dict[str, str]:
    """The `#:` comment above each field."""
    source = "".join(inspect.getsource(base) for base in reversed(kind.__mro__[:-1]))
    return {name: note for note, name in re.findall(r"#: (.*)\n +(\w+):", source)}


def keys(kind: Any, without: Any = ()) -> str:
    """The fields of `kind` that are not named in `without`, with their defaults."""
    return ", ".join(
        f"`{field.name}`"
        if field.default in (MISSING, None)
        else f"`{field.name}: {json.dumps(field.default)}`"
        for field in fields(kind)
        if field.name not in without
    )


def key_list() -> str:
    sections = {name: keys(kind) for name, kind in SECTIONS.items()}
    shared = [field.name for field in fields(SECTIONS["sccl"])]
    sections["cdcc"] = f"every key of `sccl`, and {keys(SECTIONS['cdcc'], shared)}"
    lines = {"Top level": keys(Config, SECTIONS), "A `catalog` entry": keys(Dataset)}
    lines |= {"Its `upstream`": keys(Upstream), **sections}
    return "".join(f"- **{title}**: {line}\n" for title, line in lines.items())


def schema() -> dict[str, Any]:
    whole = TypeAdapter(Config).json_schema()
    del whole["required"]  # The default config supplies those keys.
    for part in (whole, *whole["$defs"].values()):
        part["additionalProperties"] = False
    for kind in (Config, Dataset, Upstream, *SECTIONS.values()):
        part = whole if kind is Config else whole["$defs"][kind.__name__]
        for name, description in descriptions(kind).items():
            part["properties"][name]["description"] = description
    return whole


def generated() -> dict[Path, str]:
    page = ROOT / "docs/config.md"
    preface = page.read_text("utf-8").partition(MARK)[0]
    as_json = json.dumps(schema(), indent=2, ensure_ascii=False)
    return {
        page: preface + MARK + "\n" + key_list(),
        ROOT / "workflow/schemas/config.schema.json": as_json + "\n",
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
