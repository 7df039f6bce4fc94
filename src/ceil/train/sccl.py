"""SCCL (Zhang et al., 2021): tune the encoder on a contrastive and a clustering loss."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import softmax
from torch import Tensor, nn

from ceil.base.neighbours import relative_gaps, unit
from ceil.base.settings import SCCLSettings
from ceil.cluster import Clustering, Task
from ceil.cluster.kmeans import assign, kmeans
from ceil.train.encoder import EncoderState
from ceil.train.frozen import frozen_neighbours
from ceil.train.losses import cluster_loss, contrastive_loss, soft_assignment
from ceil.train.own_loss import Batch, own_loss
from ceil.train.progress import Progress
from ceil.train.training import Adam, descend, seeded, shuffled_batches
from ceil.train.tunable import Noise, TunableEncoder, change_words

__all__ = ["assign", "cluster", "objective", "read_out", "tune_and_cluster"]

#: A typical text's last neighbour is drawn exp(−this) times as often as its first.
_SHARPNESS = 1.5
#: Texts a cluster that are enough to place the centres, which training moves anyway.
_START_TEXTS = 25

#: A loss from a batch's vectors, its two views and its soft assignments.
Objective = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]
#: Told of each step and of how many there are, with a way to get the vectors as they stand.
Watch = Callable[[int, int, Callable[[], np.ndarray]], None]


def cluster(task: Task, settings: SCCLSettings) -> Clustering:
    return tune_and_cluster(task, settings, objective(settings), "sccl")


def objective(settings: SCCLSettings) -> Objective:
    """Eq. 2 + λ · Eq. 5."""

    def loss(vectors: Tensor, first: Tensor, second: Tensor, soft: Tensor) -> Tensor:
        contrast = contrastive_loss(first, second, settings.temperature)
        divergence = cluster_loss(soft) / (len(soft) if settings.reduction == "mean" else 1)
        return settings.contrast_weight * contrast + settings.cluster_weight * divergence

    return loss


def tune_and_cluster(
    task: Task, settings: SCCLSettings, loss: Objective, name: str, watch: Watch = lambda *_: None
) -> Clustering:
    """Start the centres from k-means, train, and read the clusters out with k-means."""
    assert isinstance(task.encoder, EncoderState)
    encoder = task.encoder.open()
    # Hash order is random. Reading these few here spares a pass of the tuned encoder over all.
    count = max(2000, _START_TEXTS * task.n_clusters)
    sample = encoder.embed(count) if task.encoder.weights else task.vectors[:count]
    start = kmeans(sample, task.n_clusters, 1, task.seed, ward=settings.ward_start)
    own = settings.loss and own_loss(name, settings)
    with seeded(task.seed, encoder.device, encoder.compute.deterministic) as random:
        centres = nn.Parameter(encoder.tensor(start.state["centres"].copy()))
        head = _projection(sample.shape[1], settings.projection).to(encoder.device)
        noise = Noise(settings.noise, random, _rewriter(encoder, settings, random))

        def loss_of(pairs: np.ndarray) -> Tensor:
            first, second = encoder(pairs.ravel(), noise)[0].chunk(2)
            vectors = encoder(pairs[0], Noise(0, random))[0] if settings.clean_pass else first
            soft = soft_assignment(vectors, centres, settings.alpha, settings.sharpness)
            terms = vectors, head(first), head(second), soft
            return own(Batch(*terms, centres, loss(*terms))) if own else loss(*terms)

        optimizers = [
            Adam(encoder.parameters(), settings.learning_rate),
            Adam([centres, *head.parameters()], settings.learning_rate * settings.head_rate),
        ]
        batches = _pair_batches(task, settings, random)
        done = Progress(f"{name}-{task.encoder.iteration}", optimizers, random)

        def after_step(_: int) -> None:
            done.count_step()
            watch(done.steps, len(batches), encoder.embed)

        descend(loss_of, batches[done.steps :], optimizers, name, after_step)
    return replace(read_out(task, encoder.embed(), settings), weights=encoder.weights())


def read_out(task: Task, vectors: np.ndarray, settings: SCCLSettings) -> Clustering:
    """k-means on the tuned vectors, each averaged with where one step of the walk leads from it."""
    if settings.smooth and (walk := _walk(task, settings)):
        assert isinstance(task.encoder, EncoderState)
        nearest, odds = walk
        starts = np.arange(0, nearest.size + 1, nearest.shape[1])
        chances = softmax(odds, axis=1).astype(vectors.dtype).ravel()
        step = sparse.csr_array((chances, nearest.ravel(), starts), (len(vectors),) * 2)
        vectors = (vectors + step @ vectors) / 2
        vectors = unit(vectors) if task.encoder.normalize else vectors
    found = kmeans(vectors, task.n_clusters, settings.restarts, task.seed, ward=settings.ward_start)
    return replace(found, vectors=vectors)


def _rewriter(
    encoder: TunableEncoder, settings: SCCLSettings, random: np.random.Generator
) -> Callable[[np.ndarray], list[str]] | None:
    """From the rows of the first views and then of the second, to their changed texts."""
    texts, share = encoder.texts, settings.noise
    if settings.views == "dropout":
        return None
    if settings.views == "words":
        return lambda rows: [change_words(texts[row], share, random) for row in rows]
    from ceil.train.substitute import substitute  # It imports transformers.

    views = [
        substitute(texts, augmenter, share, encoder.compute, random)
        for augmenter in (settings.first_augmenter, settings.second_augmenter)
    ]
    return lambda rows: [
        view[row] for view, half in zip(views, np.split(rows, 2), strict=True) for row in half
    ]


def _pair_batches(
    task: Task, settings: SCCLSettings, random: np.random.Generator
) -> list[np.ndarray]:
    """For each step, the rows of the first views and those of the second (2 × batch)."""
    rows = np.arange(len(task.texts))
    first = second = np.stack(
        shuffled_batches(rows, settings.batch_size, settings.steps, settings.passes, random)
    )
    if walk := _walk(task, settings):
        nearest, odds = walk
        for _ in range(settings.hops):
            drawn = odds[second] + random.gumbel(size=(*second.shape, odds.shape[1]))
            second = nearest[second, drawn.argmax(axis=-1)]
    return list(np.stack([first, second], axis=1))


def _walk(task: Task, settings: SCCLSettings) -> tuple[np.ndarray, np.ndarray] | None:
    """Each text's frozen neighbours, and the log odds of a step to each. None with no room."""
    if not (count := min(settings.neighbours, len(task.texts) // task.n_clusters - 1)):
        return None
    assert isinstance(task.encoder, EncoderState)
    encodings = task.encoder.encodings
    found = frozen_neighbours(task.texts, encodings, settings.neighbours, settings.lexical_weight)
    nearest, cosines = (each[:, :count] for each in found)
    return nearest, -_SHARPNESS * relative_gaps(cosines)


def _projection(width: int, projection: int) -> nn.Module:
    if not projection:
        return nn.Identity()
    return nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, projection))
