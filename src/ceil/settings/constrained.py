"""Settings of the experiments with known labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from annotated_types import Gt, Le, Lt, MinLen

from ceil.errors import CeilError
from ceil.settings.dataset import Dataset
from ceil.settings.parsing import check_choice, check_distinct
from ceil.settings.stages import Count, Weight

Part = Annotated[float, Gt(0), Le(1)]
ProperPart = Annotated[float, Gt(0), Lt(1)]

#: The paper's name for the features as they are, and those of its maps.
UNMAPPED, MAPS = "Cosine", ("DT", "TFIDF", "SVMap")
FEATURES = ("counts", "encoder")


@dataclass(frozen=True)
class ConstrainedSettings:
    #: The datasets of `constrained.csv`, `pair_distances.csv` and `discovery.csv`.
    datasets: Annotated[list[str], MinLen(1)] = field(
        default_factory=lambda: ["banking77", "clinc150"]
    )
    #: The share of the classes that is known, in the first two tables.
    known: Part = 0.6
    #: The share of each known class's texts that is labelled there.
    labelled: ProperPart = 0.2
    #: `DT`, `TFIDF`, `SVMap` or chains of them; by default these, `TFIDF+DT` and `SVMap+DT`.
    maps: list[str] = field(default_factory=lambda: [*MAPS, "TFIDF+DT", "SVMap+DT"])
    #: Clusters to request, beside K and the known classes + 1; by default six, from 100 to 1,000.
    clusters: list[Count] = field(default_factory=lambda: [100, 200, 400, 600, 800, 1000])
    #: Starts of cosine k-means; the one with the least inertia wins.
    restarts: Count = 1
    #: The diagonal map's cost of Σ (log λ)². The paper has 0.
    penalty: Weight = 0.001
    #: The diagonal map weighs must-links and cannot-links equally. The paper has false.
    balanced: bool = True
    #: Pairs from one unseen class, and as many from two, for each dataset and seed.
    pairs: Count = 200
    #: The share of the classes that is known, in `discovery.csv`.
    discovery_known: Part = 0.75
    #: The share of each known class's training texts that is labelled there.
    discovery_labelled: Part = 0.1
    #: The share of the texts that is held out, where a dataset has no `test` entry.
    held_out: ProperPart = 0.25

    def check(self, catalog: Mapping[str, Dataset]) -> None:
        """What types cannot say."""
        for key in ("datasets", "maps"):
            check_distinct(f"constrained.{key}", getattr(self, key))
        for chain in self.maps:
            for name in chain.split("+"):
                check_choice("constrained.maps", name, MAPS, "map")
            if "SVMap" in chain.rpartition("TFIDF")[0]:
                raise CeilError(
                    f"constrained.maps: in {chain!r}, TFIDF would get SVMap's scores, but it takes "
                    "counts only. Put it first."
                )
        for name in self.datasets:
            check_choice("constrained.datasets", name, catalog, "dataset")
            test = catalog[name].test or name
            check_choice(f"catalog.{name}.test", test, catalog, "dataset")
            for entry in (name, test):
                if not catalog[entry].labelled:
                    raise CeilError(
                        f"constrained.datasets: {entry} has no true labels to reveal or to score "
                        f"on. Set catalog.{entry}.label."
                    )

    def maps_of(self, features: str) -> list[str]:
        """The maps that exist on these features, after the features themselves."""
        return [UNMAPPED, *(m for m in self.maps if features == "counts" or "TFIDF" not in m)]
