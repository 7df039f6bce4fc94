"""Simulated audits: do the intervals hold, and how narrow are they?

The simulated person gives the true label of each row that is asked about, and nothing else.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ceil.codebook.audit import draw_rows, with_audit_labels
from ceil.codebook.state import Codebook
from ceil.counting import Audit, Segments
from ceil.counting.shares import LEVEL, wilson_margins
from ceil.estimator import CEIL
from ceil.text.words import fold

CEIL_AUDIT, SAMPLE, PPI, COUNTED = "ceil audit", "sample alone", "ppi_py", "counted"
_ROUND = 20
_SMALL, _LARGE = 0.02, 0.05


def taught(model: CEIL, labels: Sequence[str], n_answers: int) -> CEIL:
    """After rounds of `suggest` and `learn`."""
    for start in range(0, n_answers, _ROUND):
        asked = model.suggest(n=min(_ROUND, n_answers - start)).index
        model.learn(known_labels={row: labels[row] for row in asked})
    return model


@dataclass(frozen=True)
class Survey:
    """True labels, with made-up segments and weights that both depend on them."""

    labels: np.ndarray
    segments: Segments
    weights: np.ndarray

    @classmethod
    def of(cls, labels: Sequence[str], seed: int) -> "Survey":
        random, (names, classes) = np.random.default_rng(seed), np.unique_inverse(labels)
        leaning = pd.Series(random.random(len(labels)) + 0.6 * random.random(len(names))[classes])
        codes = pd.qcut(leaning, [0, 0.5, 0.85, 0.97, 1], labels=False).to_numpy()
        weights = (
            random.lognormal(0, 0.5, len(labels)) * random.lognormal(0, 0.5, len(names))[classes]
        )
        return cls(np.array(labels), Segments("segment", codes, list("abcd")), weights)

    def shares(self, weights: np.ndarray | float = 1.0) -> pd.Series:
        sums = pd.Series(weights, range(len(self.labels))).groupby(self.labels).sum()
        return (sums / sums.sum()).rename(index=fold)


def simulate(
    codebooks: tuple[Codebook, Codebook], survey: Survey, n_rows: int, n_draws: int, ppi: bool
) -> pd.DataFrame:
    """Each method's means over the draws. The first codebook had no answers, and the second had."""
    draws = (row for seed in range(n_draws) for row in _draw(*codebooks, survey, n_rows, seed, ppi))
    return 100 * pd.DataFrame(draws).groupby("method", sort=False).mean().astype(float)


def _draw(
    draft: Codebook, codebook: Codebook, survey: Survey, n_rows: int, seed: int, ppi: bool
) -> Iterator[dict[str, object]]:
    def audited(own: Codebook) -> Codebook:
        own, rows = draw_rows(own, n_rows, seed)
        return with_audit_labels(own, dict(zip(rows, survey.labels[rows].tolist(), strict=True)))

    codebook, truth = audited(codebook), survey.shares()
    rows = np.array([own.row for own in codebook.audit])
    halves = np.random.default_rng([seed, 1]).permutation(len(survey.labels)) % 2
    table = Audit(codebook, [survey.segments], None).shares
    by_value = {value: _by_name(own) for value, own in table.groupby("value")}
    in_segments = [
        _hold(by_value[value], survey.shares(1.0 * (survey.segments.codes == code)))
        for code, value in enumerate(survey.segments.values)
    ]
    weighted = _by_name(Audit(codebook, [], survey.weights).shares)
    differences = Audit(codebook, [Segments("half", halves, ["a", "b"])], None).differences
    own = {
        "hold_by_segment": pd.concat(in_segments).mean(),
        "hold_weighted": _hold(weighted, survey.shares(survey.weights)).mean(),
        "hold_no_answers": _hold(_by_name(Audit(audited(draft), [], None).shares), truth).mean(),
        "false_differences": differences["clear"].any(),
    }

    ours = by_value[""]
    names = ours.index[ours.index.isin(truth.index)]  # All are scored on the same classes.
    guessed = np.array([*map(fold, codebook.names), ""])[codebook.placement.labels]
    true, guesses = (
        np.equal.outer(labels, names.to_numpy(str)).astype(float)
        for labels in (list(map(fold, survey.labels[rows])), guessed[codebook.seen.rows])
    )
    tables = {CEIL_AUDIT: ours, SAMPLE: _plain(true, names), COUNTED: _plain(guesses, names)}
    if ppi:
        tables[PPI] = _by_ppi(true, guesses, rows, names)
    large, widths = truth.index[truth > _LARGE], _width(tables[SAMPLE])
    for method, found in tables.items():
        holds = _hold(found, truth)
        yield {
            "method": method,
            "hold": holds.mean(),
            "hold_small": holds[truth[holds.index] < _SMALL].mean(),
            "width": (_width(found) / widths).reindex(large).mean(),
            "worst_error": (found["share"].reindex(truth.index, fill_value=0) - truth).abs().max(),
            "unlisted": truth.drop(names).sum(),
            **(own if method == CEIL_AUDIT else {}),
        }


def _by_name(shares: pd.DataFrame) -> pd.DataFrame:
    return shares.set_index(shares["name"].map(fold))


def _hold(found: pd.DataFrame, truth: pd.Series) -> pd.Series:
    """For the classes that occur, and that have an interval."""
    found = found[found.index.isin(truth.index[truth > 0])]
    return truth[found.index].between(found["low"] - 1e-9, found["high"] + 1e-9)


def _width(found: pd.DataFrame) -> pd.Series:
    return found["high"] - found["low"]


def _plain(members: np.ndarray, names: pd.Index) -> pd.DataFrame:
    """With Wilson's intervals."""
    share, size = members.mean(axis=0), np.array(len(members))
    below, above = wilson_margins(members.sum(axis=0), size, ndtri(1 - LEVEL / 2))
    return pd.DataFrame({"share": share, "low": share - below, "high": share + above}, names)


def _by_ppi(
    true: np.ndarray, guesses: np.ndarray, rows: np.ndarray, names: pd.Index
) -> pd.DataFrame:
    """Its default, PPI++, tuned for each class. One that ceil never guesses has no tuning."""
    from ppi_py import ppi_mean_ci

    found, others = [], np.delete(guesses, rows, axis=0)
    for own, sampled, rest in zip(true.T, guesses[rows].T, others.T, strict=True):
        weight = None if sampled.any() or rest.any() else 0
        low, high = np.ravel(ppi_mean_ci(own, sampled, rest, alpha=LEVEL, lam=weight))
        found.append(((low + high) / 2, low, high))
    return pd.DataFrame(found, names, ["share", "low", "high"]).clip(0, 1)
