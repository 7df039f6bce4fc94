"""One model for each group of rows. docs/scale.md gives the folder's format."""

import json
from dataclasses import dataclass
from pathlib import Path

from ceil.data.atomic import whole_file
from ceil.errors import CeilError, check_format

INDEX = "groups.json"
FORMAT = 1


@dataclass(frozen=True)
class GroupIndex:
    #: The column that names each row's group.
    column: str
    #: For each group, the numbers of its model's clusters among all. Group i's model is in `i/`.
    clusters: dict[str, list[int]]

    def save(self, folder: Path) -> None:
        groups = [{"name": name, "clusters": numbers} for name, numbers in self.clusters.items()]
        about = {"format": FORMAT, "column": self.column, "groups": groups}
        with whole_file(folder / INDEX) as draft:
            draft.write_text(json.dumps(about, ensure_ascii=False), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "GroupIndex":
        path = folder / INDEX
        try:
            about = json.loads(path.read_bytes())
            check_format(path, about["format"], FORMAT)
            groups = {each["name"]: list(map(int, each["clusters"])) for each in about["groups"]}
            return cls(about["column"], groups)
        except CeilError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise CeilError(f"{path} is damaged. Copy the whole model folder again.") from error
