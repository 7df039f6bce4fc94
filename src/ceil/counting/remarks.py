"""What the reader of an audit's shares must know besides."""

import numpy as np

from ceil.codebook.state import Codebook

_LISTED = 5
#: Skipped rows beyond this share of the audit may be of any class, as far as the intervals go.
HARMLESS_SKIPS = 0.1


def remarks(codebook: Codebook, other_labels: list[str]) -> list[str]:
    labelled = [own for own in codebook.audit if own.label]
    found = [*map(_unaudited, unaudited_waves(codebook))]
    if skipped := sum(own.label == "" for own in codebook.audit):
        found.append(
            f"Skipped in the audit: {skipped:,} of {skipped + len(labelled):,} rows. The shares "
            "take them to be like the others."
        )
        if skipped_share(codebook) > HARMLESS_SKIPS:
            found[-1] += " So many widen the intervals."
    if other_labels:
        found.append(
            f"Audit labels that name no cluster, and count on their own: {_listed(other_labels)}. "
            "If you meant a cluster, correct the audit's file and read it in again."
        )
    if foreign := sum(own.is_foreign for own in labelled):
        found.append(
            f"Audited, but not drawn by ceil: {foreign:,} rows. The intervals hold only if they "
            "were picked at random."
        )
    if late := _late_codes(codebook):
        found.append(
            f"Added after some rows were audited: {_listed(late)}. Those could not get them, "
            "so their shares may be too low until the audit's labels are looked over."
        )
    n_more, n_left = 3 * len(labelled), int((codebook.seen.rows >= 0).sum()) - len(labelled)
    if n_more <= n_left and not unaudited_waves(codebook):
        found.append(f"About {n_more:,} more audited rows would halve the intervals.")
    return found


def skipped_share(codebook: Codebook) -> float:
    return float(np.mean([own.label == "" for own in codebook.audit if own.label is not None]))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_LISTED]) + " and others" * (len(names) > _LISTED)


def unaudited_waves(codebook: Codebook) -> list[str]:
    """The names of those that have texts and no audited row, once there is an audit."""
    waves = codebook.wave_of_rows
    audited = waves[[own.row for own in codebook.audit if own.label]]
    lacking = np.setdiff1d(waves[codebook.seen.rows >= 0], audited)
    return [codebook.waves[number].name for number in lacking] if len(audited) else []


def _unaudited(name: str) -> str:
    return (
        f"No row of {name} is audited yet, so the intervals allow for anything there. Its rows "
        "need a draw of their own."
    )


def _late_codes(codebook: Codebook) -> list[str]:
    """Those that some audited row was not offered, though they hold rows of its wave."""
    labelled, waves = [own for own in codebook.audit if own.n_codes], codebook.wave_of_rows
    labels, late = codebook.placement.take(codebook.seen.rows).labels, set[int]()
    for wave, n_codes in {(waves[own.row], own.n_codes) for own in labelled}:
        late |= set(labels[(waves == wave) & (labels >= n_codes)].tolist())
    # A name that the person thought of in the audit needed no offer.
    late -= {codebook.cluster_named(own.label or "") for own in labelled if not own.clusters}
    return [codebook.names[number] for number in sorted(late)]
