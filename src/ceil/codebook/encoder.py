"""Where a model's vectors come from: a pretrained encoder, perhaps tuned, or the user."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.neighbours import unit
from ceil.base.runtime import Arrays, track
from ceil.base.settings import EncoderSettings, Settings
from ceil.cluster.methods import Method
from ceil.encoding import Embeddings
from ceil.encoding.bridge import Bridge
from ceil.encoding.embed import embed_texts, wants_gpu, warn_if_not_covered
from ceil.encoding.spec import EncodingSpec
from ceil.io.arguments import as_matrix
from ceil.text.corpus import Corpus
from ceil.text.language import needs_multilingual

if TYPE_CHECKING:
    from ceil.train.encoder import EncoderState

#: `encoder.int8: auto` holds above so many distinct texts, for the encoders that it was tried on.
_MANY_TEXTS = 5000
_TRIED_IN_INT8 = EncoderSettings.model, EncoderSettings.multilingual_model


@dataclass(frozen=True)
class Encoder:
    #: The pretrained encoder; None where the user brings vectors, or `own`.
    spec: EncodingSpec | None = None
    #: The user's object with `encode`. It is never stored.
    own: Any = None
    #: `encoder.vector` and `encoder.normalize`.
    vector: str = "residual"
    normalize: bool = True
    #: What a fit learns: the vectors' width, a hash of the pretrained weights, and the last
    #: accepted iteration with its tuned weights.
    width: int = 0
    fingerprint: str = ""
    iteration: int = 0
    weights: Arrays = field(default_factory=dict)
    #: For the texts of other languages, where most are English.
    bridge: Bridge | None = None
    #: The embeddings of the fitted texts, by their hashes, for later steps. Never stored.
    kept: dict[bytes, Any] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def pretrained(
        cls,
        corpus: Corpus,
        texts: Sequence[str],
        method: Method,
        settings: Settings,
        cache: Path | None,
        *,
        named: bool,
    ) -> "Encoder":
        """The `named` encoder of the settings, or else the one for these cleaned texts of it."""
        own, bridge = settings.encoder, None
        spec, multilingual = (
            _located(EncodingSpec.of(own, prompted=method.reads_template(own), english=english))
            for english in (True, False)
        )
        is_large = own.int8 == "auto" and len(corpus.texts) > _MANY_TEXTS and not method.tunes
        if is_large and not wants_gpu(corpus.texts, spec, settings.compute):
            spec, multilingual = (
                replace(each, int8=each.model in _TRIED_IN_INT8) for each in (spec, multilingual)
            )
        if not named and needs_multilingual(texts):
            if not method.tunes:
                bridge = Bridge.learn(texts, spec, multilingual, settings.compute, cache)
            outcome = "the others are encoded by" if bridge else "the encoder is"
            warnings.warn(
                f"Not all texts look English, so {outcome} the multilingual {multilingual.model}.",
                CeilWarning,
                stacklevel=2,
            )
            spec = spec if bridge else multilingual
        return cls(spec, vector=own.vector, normalize=own.normalize, bridge=bridge)

    @property
    def name(self) -> str:
        return Path(self.spec.model).name if self.spec else "Your own"

    @property
    def identity(self) -> tuple[str, str, str]:
        """The pretrained encoder's name, revision and fingerprint."""
        assert self.spec
        return self.spec.model, self.spec.revision, self.fingerprint

    def scaled(self, vectors: np.ndarray) -> np.ndarray:
        return unit(vectors) if self.normalize else vectors

    def embed(
        self,
        corpus: Corpus,
        indices: np.ndarray,
        settings: Settings,
        cache: Path | None = None,
        *,
        keep: bool = False,
    ) -> Embeddings:
        """Some of the corpus's texts, before any tuning. `keep` spares later steps the encoding."""
        if corpus.vectors is not None:
            return self._embed(corpus, indices, settings, cache)
        key = corpus.hashes[indices].tobytes()
        found: Embeddings = self.kept.get(key) or self._embed(corpus, indices, settings, cache)
        if keep:
            self.kept[key] = found
        return found

    def _embed(
        self, corpus: Corpus, indices: np.ndarray, settings: Settings, cache: Path | None
    ) -> Embeddings:
        texts = corpus.texts_at(indices)
        if corpus.vectors is not None:
            vectors = _mean_of_rows(corpus, indices)
        elif self.spec:
            found = embed_texts(texts, self._spec(settings), settings.compute, cache)
            bridge = self.bridge
            return bridge.carry(texts, found, settings.compute, cache) if bridge else found
        elif self.own is None:
            raise CeilError(
                "This model was fitted on your own vectors, and needs them for new texts too. Give "
                "--vectors or vectors=, or your encoder as CEIL.load(..., model=...)."
            )
        else:
            name = f"The results of {type(self.own).__name__}.encode"
            vectors = as_matrix(self.own.encode(texts), name).astype(np.float32)
            if len(vectors) != len(texts):
                raise CeilError(f"{name} are {len(vectors):,} vectors for {len(texts):,} texts.")
        if not (finite := np.isfinite(vectors).all(axis=1)).all():
            row = corpus.numbers[corpus.first_rows[indices[~finite]].min()]
            raise CeilError(
                f"The vector of row {row} is missing, or not finite. Each text needs one."
            )
        n_distinct = len({vector.tobytes() for vector in vectors})
        return Embeddings(vectors, "", self.fingerprint, 0, 0, n_distinct, english_only=False)

    def for_names(
        self, corpus: Corpus, settings: Settings, cache: Path | None = None
    ) -> Callable[[list[str]], np.ndarray] | None:
        """From phrases to frozen unit vectors; None unless ceil itself encoded the corpus.

        The user's `encode` sees their texts alone: it may be a look-up, or cost money.
        """
        if not self.spec or corpus.vectors is not None:
            return None
        spec = self._spec(settings)
        return lambda phrases: unit(embed_texts(phrases, spec, settings.compute, cache).vectors)

    @contextmanager
    def tunable(
        self, texts: Sequence[str], settings: Settings, cache: Path | None, *, with_head: bool
    ) -> Iterator["EncoderState"]:
        """The encoder on these texts' token states, which lie on disk for the block."""
        from ceil.train.encoder import EncoderState, encoded

        compute, spec = settings.compute, self._spec(settings)
        with encoded(texts, spec, compute, cache, with_head=with_head) as encodings:
            yield EncoderState(
                texts, encodings, self.weights, self.iteration, self.vector, self.normalize, compute
            )

    def stream(
        self,
        corpus: Corpus,
        indices: np.ndarray,
        settings: Settings,
        cache: Path | None = None,
        *,
        keep: bool = False,
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Shard by shard: texts' indices, their final vectors, and their frozen unit vectors."""
        if self.weights and corpus.vectors is not None:
            raise CeilError("This model tuned its encoder, so it takes no vectors. Leave them out.")
        # What a fit kept holds a whole sample, with its floods and labelled texts.
        size, n_cut = 2 * settings.scale.sample if cache or keep else settings.scale.shard, 0
        for start in track(range(0, len(indices), size), "Shards"):
            shard = indices[start : start + size]
            if self.weights:
                with self.tunable(corpus.texts_at(shard), settings, None, with_head=False) as state:
                    self._check(frozen := state.encodings.embeddings)
                    vectors, plain = state.embed(), unit(frozen.vectors)
            else:
                self._check(frozen := self.embed(corpus, shard, settings, cache, keep=keep))
                plain = unit(frozen.vectors)
                vectors = plain if self.normalize else frozen.vectors
            n_cut += frozen.n_cut
            if start + size >= len(indices):
                texts, way_out = corpus.texts_at(indices), "Fit a new model on texts like these."
                warn_if_not_covered(texts, replace(frozen, n_cut=n_cut), way_out)
            yield shard, vectors, plain

    def _spec(self, settings: Settings) -> EncodingSpec:
        """Only the caller may allow a model's own code to run: a stored model cannot."""
        assert self.spec
        return replace(self.spec, trust_remote_code=settings.encoder.trust_remote_code)

    def _check(self, found: Embeddings) -> None:
        if self.spec and found.fingerprint != self.fingerprint:
            raise CeilError(
                f"{self.spec.model} is not the encoder that this model was fitted with. Name "
                "that one's folder with --model, or with CEIL.load(..., model=...)."
            )
        if found.vectors.shape[1] != self.width:
            raise CeilError(
                f"The vectors are {found.vectors.shape[1]:,} wide, and the model's were "
                f"{self.width:,}. Make them with the same encoder."
            )


def _located(spec: EncodingSpec) -> EncodingSpec:
    folder = Path(spec.model)
    return replace(spec, model=str(folder.resolve())) if folder.is_dir() else spec


def _mean_of_rows(corpus: Corpus, indices: np.ndarray) -> np.ndarray:
    """The user's vectors for these sorted texts. Rows with one text share their vectors' mean."""
    assert corpus.vectors is not None
    rows = np.flatnonzero(np.isin(corpus.rows, indices))
    texts = corpus.rows[rows]
    shares = sparse.csr_array(
        (1 / corpus.counts[texts], (np.searchsorted(indices, texts), np.arange(len(rows)))),
        dtype=np.float32,
    )
    return shares @ corpus.vectors[rows].astype(np.float32)
