"""The methods, under the paper's names."""

from dataclasses import dataclass, replace
from importlib import import_module
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from ceil.base.settings import EncoderSettings, Settings
    from ceil.cluster import Clusterer


@dataclass(frozen=True)
class Method:
    #: The module's name, and the section of the settings that it reads.
    clusterer: str
    #: Whether the clusterer tunes the encoder, and so gains from a GPU.
    trains: bool = False
    #: Classification updates by default; 0 for a method with no loop.
    iterations: int = 0
    #: Whether texts may go into the template.
    prompted: bool = False
    #: Whether an iteration is kept only if the clusterer's label-free `score` rises.
    gated: bool = False
    #: The function of a row of Table 3 alone. It reads the `baselines` section, and cannot assign.
    baseline: str = ""
    #: A user's own clusterer, which takes the place of a section of the settings.
    estimator: Any = None
    #: Another tool's clusters, which a workflow's row reads from files and only scores.
    imported: Any = None

    @classmethod
    def wrapping(cls, clusterer: Any, *, loop: bool = False) -> "Method":
        """For any object with `fit_predict`; in the loop, as GMM_CEIL is."""
        return cls("external", iterations=5 * loop, prompted=loop, estimator=clusterer)

    @property
    def tunes(self) -> bool:
        """Whether the encoder is tuned at all, which takes torch."""
        return self.trains or self.iterations > 0

    @property
    def assigner(self) -> str:
        """The module of `ceil.cluster` that assigns new texts."""
        return self.clusterer if self.clusterer in {"graph", "gmm"} else "kmeans"

    @property
    def section(self) -> str:
        return "baselines" if self.baseline else self.clusterer

    @property
    def module(self) -> str:
        if self.baseline:
            return f"ceil.experiments.baselines.{self.clusterer}"
        return f"ceil.{'train' if self.trains else 'cluster'}.{self.clusterer}"

    def reads_template(self, settings: "EncoderSettings") -> bool:
        """On cached states, contrastive tuning learns more through [CLS] than through a mask."""
        return self.prompted and (
            not self.trains if settings.prompted == "auto" else settings.prompted
        )

    def settled(self, settings: "Settings") -> "Settings":
        """With the loop's defaults that depend on the clusterer filled in."""
        # Late, as `ceil --help` lists the methods and needs no pydantic.
        from ceil.base.settings import AFTER_TUNING, CLASSIFY_STEPS, CLOSENESS

        own, aggregate, classify = settings.filter, settings.aggregate, settings.classify
        # ceil's other clusterers already learn from the frozen views.
        frozen = self.clusterer == "gmm" if own.frozen == "auto" else own.frozen
        closeness, steps = AFTER_TUNING if self.trains else (CLOSENESS, CLASSIFY_STEPS)
        exchange = self.trains if aggregate.exchange == "auto" else aggregate.exchange
        return replace(
            settings,
            filter=replace(own, frozen=frozen and own.method == "neighbours"),
            aggregate=replace(
                aggregate, closeness=aggregate.closeness or closeness, exchange=exchange
            ),
            classify=replace(classify, steps=classify.steps or steps),
        )

    def load(self) -> "Clusterer":
        module = import_module(self.module)
        own = SimpleNamespace(cluster=getattr(module, self.baseline)) if self.baseline else module
        return cast("Clusterer", own)


#: Ends the name of a clusterer's method with the loop.
LOOP = "_CEIL"
#: In the order of Table 3's rows.
METHODS = {
    "BOW": Method("words", baseline="bow"),
    "TF-IDF": Method("words", baseline="tfidf"),
    "STCC": Method("stcc", baseline="stcc"),
    "Self-Train": Method("self_train", baseline="self_train"),
    "HAC_SD": Method("hac", baseline="hac_sd"),
    "HAC_SD_IC": Method("hac", baseline="hac_sd_ic"),
    "KMEANS": Method("kmeans"),
    "GMM": Method("gmm"),
    "GMM_CEIL": Method("gmm", iterations=8, prompted=True),
    "SCCL": Method("sccl", trains=True),
    "SCCL_CEIL": Method("sccl", trains=True, iterations=5, prompted=True),
    "CDCC": Method("cdcc", trains=True),
    "CDCC_CEIL": Method("cdcc", trains=True, iterations=5, prompted=True),
    "GRAPH": Method("graph"),
    "GRAPH_CEIL": Method("graph", iterations=5, gated=True),
}

#: Those that can assign new texts, and so serve the estimator.
MODEL_METHODS = [name for name, method in METHODS.items() if not method.baseline]
#: What users' own files get.
DEFAULT_METHOD = "GRAPH"
