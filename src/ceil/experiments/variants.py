"""Every named set of overrides: the config's, the paper's ablations, and the sweeps' points."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ceil.errors import CeilError
from ceil.experiments.config import ABLATIONS, BASE, Config, Overrides
from ceil.experiments.sweeps import SEPARATOR, Sweep, read_sweep
from ceil.validation import check_choice


class Variants:
    """A sweep is read when it is first needed, so that a faulty one stops nothing else."""

    def __init__(self, config: Config, sweep_folders: Sequence[Path]) -> None:
        self._config = config
        self.configured = {BASE: {}, **config.variants}
        #: By name. The first folder wins.
        self.sweep_files = {
            path.stem: path
            for folder in reversed(sweep_folders)
            for path in sorted([*folder.glob("*.yaml"), *folder.glob("*.yml")])
        }
        self.sweep = cache(self._sweep)

    def family(self, variant: str) -> dict[str, Overrides]:
        """The variant and those that it may share files with; `base` comes first."""
        name, swept, _ = variant.partition(SEPARATOR)
        family = self.configured | (self._points(name) if swept else ABLATIONS)
        check_choice("variant", variant, family, "variant")
        return family

    def where(self, variant: str) -> str:
        """The start of the keys in a variant's errors."""
        name, swept, _ = variant.partition(SEPARATOR)
        return f"{self.sweep_files[name]}: " if swept else f"variants.{variant}."

    def __iter__(self) -> Iterator[str]:
        yield from self.configured | ABLATIONS
        for name in self.sweep_files:
            with suppress(CeilError):
                yield from self._points(name)

    def _points(self, name: str) -> dict[str, Overrides]:
        sweep = self.sweep(name)
        return {variant: sweep.overrides(point) for variant, point in sweep.variants(name).items()}

    def _sweep(self, name: str) -> Sweep:
        check_choice("sweeps", name, self.sweep_files, "sweep")
        sweep = read_sweep(path := self.sweep_files[name])
        for dataset in sweep.datasets or []:
            check_choice(f"{path}: datasets", dataset, self._config.catalog, "dataset")
        return sweep
