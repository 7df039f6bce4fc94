"""One frozen dataclass per stage. Every default is written here, and only here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from annotated_types import Ge, Gt, Le, Lt
from pydantic import BeforeValidator, StringConstraints

from ceil.base.errors import CeilError

TEXT, MASK = "[X]", "[MASK]"
#: The template of runs without a prompt. The token that is read is then the first, [CLS].
PLAIN = TEXT


def check_template(template: str) -> None:
    for slot in (TEXT, MASK):
        if (count := template.count(slot)) != 1:
            raise CeilError(
                f"{template!r} has {count} {slot}. A template needs exactly one {TEXT} and one "
                f"{MASK}, as in '{TEXT} This topic is about {MASK} .'"
            )


Whole = Annotated[int, Ge(0)]
Count = Annotated[int, Ge(1)]
Positive = Annotated[float, Gt(0)]
Weight = Annotated[float, Ge(0)]
Share = Annotated[float, Ge(0), Le(1)]
Rate = Annotated[float, Ge(0), Lt(1)]
Cosine = Annotated[float, Ge(-1), Le(1)]
IMPORT_PATH = r"^\w+([.:]\w+)+$"
#: Names a function of one's own, as `module.function`.
Own = Annotated[str, StringConstraints(pattern=IMPORT_PATH)]
#: Snakemake's `--config` leaves nested values as strings.
_SPELLED = {"true": True, "false": False}
Switch = Annotated[
    Literal["auto", True, False],
    BeforeValidator(lambda given: _SPELLED.get(str(given).lower(), given)),
]


@dataclass(frozen=True)
class ComputeSettings:
    #: Where the encoder runs. `auto` takes CUDA to tune, and to encode many texts.
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    #: CPU threads a job. Floating-point sums depend on it.
    threads: Count = 1
    #: Use bfloat16 where it exists: on CUDA, and on a CPU in the training steps.
    mixed_precision: bool = True
    #: Train with CUDA's deterministic kernels, so that a run repeats on the same GPU and packages.
    deterministic: bool = False
    #: At depths `top` and `all`, a CPU's tuned vectors use bfloat16 too. Faster, and less exact.
    mixed_vectors: bool = False


@dataclass(frozen=True)
class EncoderSettings:
    #: The encoder for English texts: a Hugging Face name or a folder.
    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    #: The encoder for every other language.
    multilingual_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    #: A commit, tag or branch of `model`.
    revision: str = "main"
    #: The same for `multilingual_model`.
    multilingual_revision: str = "main"
    #: The prompt of the paper's CEIL rows, with one `[X]` and one `[MASK]`.
    template: str = "[MASK] [X]"
    #: Whether those rows read it. `auto` gives the plain text to SCCL_CEIL and CDCC_CEIL.
    prompted: Switch = "auto"
    #: Put before every text, as e5's `"query: "`. Empty for the model's own prompt, if it has one.
    prefix: str | None = None
    #: Tokens a text, up to the model's own limit. Longer texts are cut.
    max_length: Annotated[int, Ge(4)] = 128
    #: Whether the template's own tokens count towards `max_length`.
    count_template: bool = True
    #: What is tuned: one token's path through the top layers, the top layers, or every layer.
    depth: Literal["stream", "top", "all"] = "stream"
    #: How many top layers `stream` and `top` tune.
    layers: Count = 1
    #: Frozen mean + tuned token − initial token; the tuned `mean`; or the mean, then the `mask`.
    vector: Literal["residual", "mean", "mask"] = "residual"
    #: Scale vectors to length 1.
    normalize: bool = True
    #: Run the frozen layers on 8-bit integers, on the CPU: twice as fast, and slightly less exact.
    #: `auto` does so for a file of over 5,000 texts on a default encoder, but not for Table 3.
    int8: Switch = "auto"
    #: Let a model run the Python code that comes with it. Read that code first.
    trust_remote_code: bool = False


@dataclass(frozen=True)
class ScaleSettings:
    #: Above this many distinct texts, fit on a sample of this size and assign the rest.
    sample: Annotated[int, Ge(2)] = 50_000
    #: Texts that are encoded and assigned at a time; in the workflow, by one job.
    shard: Count = 20_000


@dataclass(frozen=True)
class KMeansSettings:
    #: Starts; the one with the least inertia wins.
    restarts: Count = 10


@dataclass(frozen=True)
class GMMSettings:
    #: The form of each component's covariance.
    covariance: Literal["diag", "spherical"] = "diag"
    #: Added to every variance, as a share of the vectors' mean variance.
    floor: Positive = 0.1
    #: EM stops when a round adds less than this to the mean log-likelihood.
    tolerance: Positive = 0.05
    #: Starts, each from k-means; the likeliest wins.
    restarts: Count = 3


@dataclass(frozen=True)
class SCCLSettings:
    #: The most gradient steps an iteration.
    steps: Count = 80
    #: The most passes over the texts, which ends training sooner on small datasets.
    passes: Count = 5
    #: Texts a step, M.
    batch_size: Annotated[int, Ge(2)] = 128
    #: Adam's rate for the encoder.
    learning_rate: Positive = 6e-4
    #: The rate of the centres and the projection head, as a multiple of the encoder's.
    head_rate: Positive = 1.0
    #: `dropout`; or with every layer, dropped and swapped `words`, or a masked LM's `substitution`.
    views: Literal["dropout", "words", "substitution"] = "dropout"
    #: The masked LM that substitutes words in the first view.
    first_augmenter: str = "FacebookAI/roberta-base"
    #: The same for the second.
    second_augmenter: str = "google-bert/bert-base-uncased"
    #: The share of tokens or words that a view drops or changes. Every-layer `dropout` ignores it.
    noise: Rate = 0.1
    #: Take the second view from a random walk among this many neighbours; 0 for the text itself.
    neighbours: Whole = 20
    #: The steps of that walk.
    hops: Count = 5
    #: The weight of shared words, beside the frozen vectors, in finding those neighbours.
    lexical_weight: Weight = 0.7
    #: Compute Eq. 3 to 6 on a third pass over the unchanged texts, rather than on the first view.
    clean_pass: bool = False
    #: τ of Eq. 1.
    temperature: Positive = 0.5
    #: Width of an MLP head before Eq. 1; 0 for none.
    projection: Whole = 0
    #: The weight of Eq. 2.
    contrast_weight: Weight = 1.0
    #: λ, the weight of Eq. 5.
    cluster_weight: Weight = 1.0
    #: Eq. 5 as a `sum` over the batch, as printed, or as a `mean`.
    reduction: Literal["sum", "mean"] = "mean"
    #: α of Eq. 3.
    alpha: Positive = 1.0
    #: Multiplies Eq. 3's squared distances. At 1, unit vectors get nearly uniform assignments.
    sharpness: Positive = 1.0
    #: Read the clusters out of each vector averaged with those neighbours'.
    smooth: bool = True
    #: Starts of the k-means run that reads the clusters out.
    restarts: Count = 2
    #: Also start k-means from Ward's tree on a sample. The least inertia wins.
    ward_start: bool = True
    #: Your own loss, as `module.function`; empty for the paper's.
    loss: Own | None = None
    #: Keyword arguments for a function of your own.
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class CDCCSettings(SCCLSettings):
    #: The weight of Eq. 6.
    category_weight: Weight = 1.0
    #: θ of Eq. 6; empty for each batch's lower quartile of the cosines to the cluster means.
    theta: Cosine | None = None


@dataclass(frozen=True)
class FilterSettings:
    #: Agreeing `neighbours`, the paper's `search`, `none`, or your own.
    method: Literal["neighbours", "search", "none"] | Own = "neighbours"
    #: How many nearest neighbours vote.
    neighbours: Count = 10
    #: The share of them that must lie in the text's cluster.
    agreement: Share = 0.7
    #: The share of its best texts that a cluster keeps in any case.
    least: Share = 0.25
    #: β: the search joins texts above this cosine. The right value depends on the encoder.
    beta: Cosine = 0.6
    #: Keep in-degrees `above` the mode, as printed, or `at_least` the mode.
    mode: Literal["above", "at_least"] = "above"
    #: Find the voting neighbours in GRAPH's frozen views. `auto` does so for GMM_CEIL alone.
    frozen: Switch = "auto"
    #: Keyword arguments for a function of your own.
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)


#: What `aggregate.closeness` and `classify.steps` are when left empty.
CLOSENESS, CLASSIFY_STEPS = 0.93, 60
#: The same after SCCL and CDCC, which draw the parts of a class together themselves.
AFTER_TUNING = 1.0, 20


@dataclass(frozen=True)
class AggregateSettings:
    #: Merge centroids by their `spread` or `delta`; `none`; or your own.
    method: Literal["spread", "delta", "none"] | Own = "spread"
    #: `spread` merges above this × cohesion. Empty for 0.93, or 1 after SCCL and CDCC.
    closeness: Positive | None = None
    #: Before that, trade clusters. `auto` does so after SCCL and CDCC.
    exchange: Switch = "auto"
    #: δ: `delta` merges above this cosine.
    delta: Cosine = 0.95
    #: The next iteration asks for the `same` K, or for as many clusters as are left when `merged`.
    next_k: Literal["same", "merged"] = "same"
    #: Keyword arguments for a function of your own.
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class VerbalizeSettings:
    #: n, the label words a class.
    n_words: Count = 10
    #: Whole `words`, or single vocabulary `tokens`.
    unit: Literal["words", "tokens"] = "words"
    #: Rank each class's words by `tfidf`, or by your own function.
    method: Literal["tfidf"] | Own = "tfidf"
    #: Keyword arguments for a function of your own.
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)


#: The forms of Eq. 8, which score every token of the vocabulary.
VOCABULARY_LOSSES = "vocabulary", "each_word"


@dataclass(frozen=True)
class ClassifySettings:
    #: Score label words at the mask (`prompt`), or classes by a fresh `mlp`, which has no Eq. 8.
    head: Literal["prompt", "mlp"] = "prompt"
    #: Score label words against the `vector` that is clustered, or against the read `token` alone.
    reads: Literal["vector", "token"] = "token"
    #: What computes the prompt's class scores. `openprompt` needs `make install-openprompt`.
    backend: Literal["native", "openprompt"] = "native"
    #: Over `classes`; Eq. 8 as `vocabulary` or for `each_word`; or yours.
    loss: Literal["classes", "vocabulary", "each_word"] | Own = "classes"
    #: The most gradient steps an iteration. Empty for 60, or 20 after SCCL and CDCC.
    steps: Count | None = None
    #: The most passes over the texts, which ends training sooner on small datasets.
    passes: Count = 5
    #: Texts a step.
    batch_size: Count = 128
    #: Adam's rate.
    learning_rate: Positive = 1e-3
    #: The share of tokens dropped from cached states while training.
    noise: Rate = 0.2
    #: Keyword arguments for a function of your own.
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class GraphSettings:
    #: Length of the lexical view beside the unit dense view; 0 leaves it out of the graph.
    lexical_weight: Weight = 0.7
    #: Neighbours a text; fewer in small inputs, and never more than the mean cluster size.
    neighbours: Count = 30
    #: How fast an edge's weight falls with its cosine; 0 weighs all edges alike.
    sharpness: Weight = 2.0
    #: Times that each vector is averaged with its neighbours; 0 clusters the plain vectors.
    smoothing: Whole = 5
    #: Micro-clusterings, from coarse to fine, that vote on the partition.
    readouts: Count = 9
    #: The percent of explained variance given up for more uneven sizes; 0 merges as Ward does.
    skew: Weight = 6.0
    #: Rounds of reclassifying texts by vector, words and neighbours; 0 keeps the vote's labels.
    refinements: Whole = 3
    #: Try clusters of equal size where the data's sizes are nearly equal.
    balance: bool = True


@dataclass(frozen=True)
class PretrainSettings:
    #: Gradient steps on the dataset before anything else; 0 leaves the stage out.
    steps: Whole = 0
    #: Texts a step.
    batch_size: Count = 32
    #: Adam's highest rate. It rises over the first tenth of the steps, then falls towards 0.
    learning_rate: Positive = 5e-5
    #: Earlier steps that train the masked-LM head alone, where the checkpoint has none.
    head_steps: Whole = 200
    #: Adam's rate in those steps.
    head_learning_rate: Positive = 2e-3


@dataclass(frozen=True)
class BaselineSettings:
    #: A word2vec (text or binary) or GloVe file; empty to train word vectors on the dataset.
    word_vectors: str | None = None
    #: Leave out the grammar words of the texts' language, in every row but BOW.
    drop_stop_words: bool = True
    #: The same for BOW, whose published figures fit counts that include them.
    bow_drop_stop_words: bool = False
    #: The commonest words that BOW and TF-IDF count.
    features: Count = 1500
    #: Starts of k-means; the one with the least inertia wins.
    restarts: Count = 5
    #: Epochs of STCC's network and of Self-Train's autoencoder.
    epochs: Count = 15
    #: Rounds of HAC_SD_IC's reclassification.
    rounds: Whole = 50


@dataclass(frozen=True)
class Settings:
    compute: ComputeSettings = field(default_factory=ComputeSettings)
    encoder: EncoderSettings = field(default_factory=EncoderSettings)
    pretrain: PretrainSettings = field(default_factory=PretrainSettings)
    kmeans: KMeansSettings = field(default_factory=KMeansSettings)
    gmm: GMMSettings = field(default_factory=GMMSettings)
    sccl: SCCLSettings = field(default_factory=SCCLSettings)
    cdcc: CDCCSettings = field(default_factory=CDCCSettings)
    graph: GraphSettings = field(default_factory=GraphSettings)
    baselines: BaselineSettings = field(default_factory=BaselineSettings)
    filter: FilterSettings = field(default_factory=FilterSettings)
    aggregate: AggregateSettings = field(default_factory=AggregateSettings)
    verbalize: VerbalizeSettings = field(default_factory=VerbalizeSettings)
    classify: ClassifySettings = field(default_factory=ClassifySettings)
    scale: ScaleSettings = field(default_factory=ScaleSettings)

    @classmethod
    def trusting(cls, sections: Mapping[str, Mapping[str, Any]]) -> "Settings":
        """From values that were checked before, as a workflow job's are."""
        return cls(**{name: type(getattr(cls(), name))(**own) for name, own in sections.items()})
