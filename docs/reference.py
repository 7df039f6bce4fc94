"""Writes docs/config.md's tables and the config's JSON schema from the settings' dataclasses."""

import inspect
import json
import re
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import TypeAdapter

from ceil.base.settings import Settings
from ceil.experiments.config import AuditSettings, Config, ConstrainedSettings, Dataset

ROOT = Path(__file__).parents[1]
MARK = "<!-- `make reference` writes what follows, from the settings' dataclasses. -->\n"


def table(kind: Any, without: Any = object) -> str:
    """A row for each field that `kind` does not inherit from `without`."""
    source = "".join(inspect.getsource(base) for base in kind.__mro__[:-1])
    notes = {name: note for note, name in re.findall(r"#: (.*)\n +(\w+):", source)}
    rows = ["| Key | Default | Meaning |", "|---|---|---|"]
    for field in fields(kind):
        if field.name not in getattr(without, "__dataclass_fields__", ()):
            default = "" if field.default is MISSING else f"`{json.dumps(field.default)}`"
            choices = get_args(field.type) if get_origin(field.type) is Literal else ()
            unnamed = [choice for choice in choices if f"`{choice}`" not in notes[field.name]]
            listed = f" One of {', '.join(f'`{c}`' for c in choices)}." if unnamed else ""
            rows.append(f"| `{field.name}` | {default} | {notes[field.name]}{listed} |")
    return "\n".join(rows)


def generated() -> dict[Path, str]:
    parts = ["## The grid", table(Config, Settings), "## A `catalog` entry", table(Dataset)]
    for section in fields(Settings):
        parts.append(f"## `{section.name}`")
        if section.name == "cdcc":
            parts += ["Every key of `sccl`, and:", table(section.type, type(Settings().sccl))]
        else:
            parts.append(table(section.type))
    parts += ["## `constrained`", table(ConstrainedSettings), "## `audit`", table(AuditSettings)]
    page = ROOT / "docs/config.md"
    preface = page.read_text("utf-8").partition(MARK)[0]

    schema = TypeAdapter(Config).json_schema()
    del schema["required"]  # The default config supplies those keys.
    for part in (schema, *schema["$defs"].values()):
        part["additionalProperties"] = False
    return {
        page: preface + MARK + "\n" + "\n\n".join(parts) + "\n",
        ROOT / "workflow/schemas/config.schema.json": json.dumps(schema, indent=2) + "\n",
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
