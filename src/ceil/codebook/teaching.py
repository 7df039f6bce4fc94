"""What a caller teaches a codebook, by rows and names, and how that enters its log."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ceil.base.errors import CeilError, quote, warn_of
from ceil.cluster.graph.answers import claim_clusters
from ceil.cluster.guidance import Pair, one_label_a_text
from ceil.codebook.rename import renamed
from ceil.codebook.said import (
    Edit,
    Labels,
    Links,
    Source,
    Speaker,
    entries,
    standing_labels,
    standing_links,
)
from ceil.codebook.state import Codebook
from ceil.io.categories import Category
from ceil.text.corpus import Corpus
from ceil.text.mentions import check_terms
from ceil.text.words import fold, name_key

_LISTED = 10
_MOST_CLUSTERS = 10_000


@dataclass(frozen=True)
class Answers:
    source: Source
    #: By row: its class, or None, which takes back what was said of it.
    labels: Mapping[int, str | None]
    #: By row: a class that it is not in.
    strays: Mapping[int, str] = field(default_factory=dict)
    #: The review's decisions behind these, by their ids, each with its label if it has one.
    decisions: Mapping[str, str | None] = field(default_factory=dict)
    by: Speaker = "person"
    #: As in `Labels`.
    outranks: Sequence[str] = ()

    @classmethod
    def of(cls, source: Source, labels: Iterable[str | None]) -> "Answers":
        """From a class for each row, or None where that is unknown."""
        return cls(source, {row: label for row, label in enumerate(labels) if label})


@dataclass(frozen=True)
class Teaching:
    #: Each outranks those before it.
    answers: Sequence[Answers] = ()
    pairs: Sequence[Pair] = ()
    categories: Sequence[Category] = ()


def labels_by_row(corpus: Corpus, teaching: Teaching) -> list[str | None]:
    """For a fit: each text's one label at its first row, and each class in one spelling."""
    by_text: dict[int, str] = {}
    for answers in teaching.answers:
        by_text |= one_label_a_text(corpus, answers.labels)
    listed = {fold(own.name): own.name for own in teaching.categories}
    spellings = {name_key(name): name for name, _ in Counter(by_text.values()).most_common()[::-1]}
    warn_of_plurals(
        [name for name in spellings.values() if fold(name) not in listed], listed.values()
    )
    labels: list[str | None] = [None] * len(corpus.rows)
    for text, name in by_text.items():
        labels[corpus.first_rows[text]] = listed.get(fold(name), spellings[name_key(name)])
    return labels


def warn_of_plurals(new: Iterable[str], known: Iterable[str]) -> None:
    singulars = {fold(name).removesuffix("s"): name for name in known}
    twins = ((name, singulars.get(fold(name).removesuffix("s"))) for name in new)
    warn_of(
        "These labels differ from a category by a plural alone, and are classes of their own",
        [f"{quote(name)} beside {quote(twin)}" for name, twin in twins if twin],
        _LISTED,
    )


def with_categories(codebook: Codebook, categories: Sequence[Category]) -> Codebook:
    """Each is a cluster, if an empty one. What a category leaves blank stays as it was."""
    absent = [own.name for own in categories if codebook.cluster_named(own.name) is None]
    grown = codebook.with_clusters(dict.fromkeys(absent, -1)) if absent else codebook
    added = {name: number for number, name in enumerate(absent, len(codebook.clusters))}
    changes, said = {}, []
    for category in categories:
        number = added.get(category.name, codebook.cluster_named(category.name))
        assert number is not None
        was = vars(cluster := grown.clusters[number])
        own = {key: now for key, now in vars(category).items() if now and now != was[key]}
        own.pop("name", None)
        if own or number not in codebook.listed:
            changes[number] = own
            said.append(Edit(number, "listed", cluster.definition, category.definition))
    if not said:
        return codebook
    grown = grown.with_changes(changes).told(*said)
    check_terms(
        {grown.clusters[number].name: grown.clusters[number].words for number in grown.live}
    )
    return grown


def with_answers(codebook: Codebook, corpus: Corpus, answers: Answers) -> Codebook:
    """Those of the answers that are news, in the log. `corpus` is the codebook's own, cleaned."""
    labels = one_label_a_text(corpus, answers.labels)
    codebook = _with_classes(codebook, labels, answers)
    said = {int(corpus.rows[row]): (-1, False) for row, name in answers.labels.items() if not name}
    for row, name in answers.strays.items():
        if (number := codebook.cluster_named(name)) is not None:
            said[int(corpus.rows[row])] = number, True
    ids = _ids(codebook, [*labels.values(), *filter(None, answers.decisions.values())])
    said |= {text: (ids[name], False) for text, name in labels.items()}
    said.pop(-1, None)

    texts, (clusters, strays) = np.array([*said], np.int64), np.reshape([*said.values()], (-1, 2)).T
    clusters, strays = clusters.astype(np.int64), strays.astype(bool)
    is_news = _are_news(codebook, texts, clusters, strays)
    if answers.by == "person":  # What a teacher said becomes the person's own word.
        is_news |= (clusters >= 0) & (codebook.standing.sources[texts] == "teacher")
    if (
        answers.source == "answers"
        and (old := is_news & _repeated(codebook, texts, clusters)).any()
    ):
        warn_of(
            "These answers were given before, and you have changed their rows since. The change "
            "stays; recode a row to take it back",
            [f"row {number}" for number in np.sort(corpus.numbers[corpus.first_rows[texts[old]]])],
            _LISTED,
        )
        is_news &= ~old
    if not (is_news.any() or answers.decisions):
        return codebook
    decisions = {key: ids.get(name or "", -1) for key, name in answers.decisions.items()}
    cells = corpus.hashes[texts[is_news]], clusters[is_news], strays[is_news]
    return codebook.told(Labels(answers.source, *cells, decisions, answers.by, [*answers.outranks]))


def _are_news(
    codebook: Codebook, texts: np.ndarray, clusters: np.ndarray, strays: np.ndarray
) -> np.ndarray:
    standing, said = codebook.standing, np.full(len(codebook.seen.hashes), -1)
    labels, said[texts] = codebook.numbers[standing.labels[texts]], clusters
    frees = (clusters < 0) & np.isin(texts, standing.barred[:, 0])
    bars = (labels >= 0) | ~codebook.is_barred(said)[texts]
    return np.where(strays, bars, (labels != clusters) | frees)


def _repeated(codebook: Codebook, texts: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Whether each is the last answer on its text. A file of answers holds the earlier ones too."""
    answered = [own for own in entries(codebook.said, Labels) if own.source == "answers"]
    last = standing_labels(answered, codebook.seen.hashes).labels[texts]
    return (last >= 0) & (codebook.numbers[last] == clusters)


def with_pairs(codebook: Codebook, corpus: Corpus, pairs: Sequence[Pair]) -> Codebook:
    ends = corpus.rows[np.array([pair.rows for pair in pairs], np.int64).reshape(-1, 2)]
    must, has_texts = np.array([pair.must for pair in pairs], bool), (ends >= 0).all(axis=1)
    told = codebook.told(Links(corpus.hashes[ends[has_texts]], must[has_texts]))
    before, after = (set(standing_links(own.said, corpus.hashes)) for own in (codebook, told))
    return codebook if before == after else told


def logged_pairs(codebook: Codebook) -> list[Pair]:
    """The pairs that stand, each between the first rows of its texts."""
    rows, links = codebook.seen.first_rows, standing_links(codebook.said, codebook.seen.hashes)
    return [Pair((int(rows[a]), int(rows[b])), must, "an earlier pair") for a, b, must in links]


def logged_labels(codebook: Codebook, *sources: Source) -> dict[int, str]:
    """The labels that stand, from these sources or from any, by the first rows of their texts."""
    standing, names = codebook.standing, codebook.names
    said = (standing.labels >= 0) & (np.isin(standing.sources, sources) if sources else True)
    cells = zip(codebook.seen.first_rows[said].tolist(), standing.labels[said], strict=True)
    return {row: names[number] for row, number in sorted(cells)}


def _ids(codebook: Codebook, names: Iterable[str]) -> dict[str, int]:
    found = {name: codebook.cluster_named(name) for name in set(names)}
    return {name: number for name, number in found.items() if number is not None}


def _with_classes(codebook: Codebook, labels: Mapping[int, str], answers: Answers) -> Codebook:
    """Each new label names a cluster of ceil's in which it leads, or else a new one."""
    ids, usual = _ids(codebook, labels.values()), dict[str, str]()
    for name, _ in Counter(labels[text] for text in sorted(labels)).most_common():
        if name not in ids:
            usual.setdefault(name_key(name), name)
    if not (new := list(usual.values())):
        return codebook
    n_ids, present = len(codebook.clusters), codebook.placement.labels
    if len(codebook.live) + len(new) > _MOST_CLUSTERS:
        raise CeilError(
            f"The labels name {len(new):,} new classes, past the limit of {_MOST_CLUSTERS:,} "
            "clusters. Each must be a text's class."
        )
    warn_of_plurals(new, [codebook.names[number] for number in codebook.classes])
    places = {key: n_ids + place for place, key in enumerate(usual)}
    classes = codebook.numbers[codebook.standing.labels]
    classes[[*labels]] = [ids.get(name, places.get(name_key(name))) for name in labels.values()]

    claims = {}
    if answers.source != "recoded":  # A recoded row says nothing of those that were left.
        # The review renames a class by giving all its texts another label.
        relabelled = (
            codebook.numbers[codebook.standing.labels] if answers.source == "review" else []
        )
        free = ~np.isin(np.arange(n_ids), [*classes, *np.setdiff1d(codebook.vouched, relabelled)])
        placed = (present >= 0) & ~codebook.placement.outlier
        found = claim_clusters(present[placed], classes[placed], free)
        claims = {number: new[own - n_ids] for own, number in found.items() if own >= n_ids}
    themes, clusters = {}, codebook.clusters
    for name in (name for name in new if name not in claims.values()):
        origins = present[(classes == places[name_key(name)]) & (present >= 0)]
        themes[name] = clusters[np.bincount(origins).argmax()].theme if len(origins) else -1
    said = [Edit(n, "claimed", clusters[n].name, name, answers.by) for n, name in claims.items()]
    return renamed(codebook, claims, {}).with_clusters(themes).told(*said)
