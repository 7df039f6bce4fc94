# The image of profiles/kubernetes. In the checkout: docker build -f envs/Dockerfile -t ceil .
FROM python:3.11-slim

# Snakemake's `fs` storage copies with rsync.
RUN apt-get update \
    && apt-get install -y --no-install-recommends rsync \
    && rm -rf /var/lib/apt/lists/*

# A build sees no driver, but the pods may. For a cluster with no GPU: --build-arg CEIL_TORCH=cpu
ARG CEIL_TORCH=cuda
COPY envs/install.py envs/requirements.txt /tmp/
RUN PIP_NO_CACHE_DIR=1 python /tmp/install.py

COPY . /opt/ceil
RUN pip install --no-cache-dir --no-deps /opt/ceil

# Models download once, to the shared volume.
ENV HF_HOME=/shared/huggingface
