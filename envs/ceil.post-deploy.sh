#!/usr/bin/env bash
# Snakemake runs this inside the new environment, from the working folder: the checkout's root.
set -euo pipefail
python envs/install.py
python -m pip install --no-deps --editable .
