"""Tuning the encoder: SCCL, CDCC, and the loop's filter, aggregate, verbalize and classify."""
