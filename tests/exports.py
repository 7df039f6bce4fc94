"""Weekly exports of model-written tickets, with vectors so that no encoder is needed."""

import numpy as np
import pandas as pd
from command import ceil

WORDS = ["invoice refund", "parcel courier", "password login"]


def text(number):
    return f"my {WORDS[number % 3]} case {number}"


def tickets(numbers, **columns):
    """A column is a value, or a function of the ticket's number."""
    columns = {"id": int, "text": text, "status": "open"} | columns
    return pd.DataFrame(
        {
            name: [own(n) if callable(own) else own for n in numbers]
            for name, own in columns.items()
            if own is not None
        }
    )


def save(name, table, text_column="text", header=True):
    """The file, and vectors by which each text lies with its subject. Returns the arguments."""
    if name.endswith(".xlsx"):
        table.to_excel(name, index=False)
    else:
        table.to_csv(name, index=False, header=header)
    subjects = [max(range(3), key=lambda s: WORDS[s] in own) for own in table[text_column]]
    noise = np.random.default_rng(len(table)).normal(0, 0.03, (len(table), 8))
    np.save(f"{name}.npy", np.eye(8)[subjects] + noise)
    return [name, "--vectors", f"{name}.npy"]


def cluster(file, *more, out="g", status=0):
    return ceil("cluster", *file, "-k", 3, "--method", "KMEANS", "--out", out, *more, status=status)


def rows(folder):
    return pd.read_parquet(f"{folder}/assignments.parquet")


def edit(folder, **columns):
    path = f"{folder}/clusters.csv"
    pd.read_csv(path).assign(**columns).to_csv(path, index=False)


def files(folder):
    """The contents of all but the hidden files, which are drafts, locks and the manifest."""
    found = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in found.items()
        if not any(part.startswith(".") for part in name.parts)
    }
