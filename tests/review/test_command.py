"""`ceil review` on real results."""

import json
import subprocess
import sys
import urllib.request
from pathlib import Path

import pandas as pd
import pytest
import tiny
from reviewing import DECIDED, INPUT, ceil, decide

from ceil.review import micro_clusters
from ceil.review.server import ReviewServer
from ceil.review.session import Sync


def export(folder, name="labelled.parquet"):
    Path(name).unlink(missing_ok=True)
    said = ceil("review", folder, "--export", name)
    rows = pd.read_parquet(name).dropna(subset="reviewed_label")
    return dict(zip(rows["text"].str.strip(), rows["reviewed_label"], strict=True)), said


@pytest.mark.parametrize("read", [pd.read_csv, pd.read_excel])
def test_the_export_is_the_input_with_one_more_column(out, read):
    decide(out, DECIDED)
    name = "labelled.csv" if read is pd.read_csv else "labelled.XLSX"
    assert "Rows: 62; labelled: 11" in ceil("review", out, "--export", name)
    parcels = "'=Parcels" if read is pd.read_csv else "=Parcels"
    labels = ["Bills"] * 5 + [""] * 15 + [parcels] * 5 + [""] * 36 + ["Bills"]
    expected = INPUT.assign(reviewed_label=labels)
    assert read(name, dtype=str, keep_default_na=False).to_dict() == expected.to_dict()


def test_an_export_feeds_the_next_run_whose_review_carries_on(out, cluster, start):
    decide(out, DECIDED)
    ceil("review", out, "--export", "labelled.csv")
    cluster("labelled.csv", "next", "--labels", "reviewed_label")
    named = pd.read_parquet("next/assignments.parquet").set_index("text")["cluster_name"]
    assert named[list(DECIDED)].to_dict() == DECIDED
    assert set(start("next").data["known"]) == {"Bills", "=Parcels", None}

    more = {tiny.TEXTS[0]: "Refunds", tiny.TEXTS[40]: "Login"}
    decide("next", more)
    labels, said = export("next")
    assert labels == DECIDED | more
    assert "own label for 1 of" in said


def test_after_a_new_run_in_the_folder_decisions_hold_for_the_same_texts(out, cluster, start):
    decide(out, DECIDED)
    before, session = (out / "review.jsonl").read_bytes(), start(out)
    assert not session.sync(Sync())["outdated"]
    INPUT[-3:1:-1].to_csv("fewer.csv", index=False)
    assert "review.jsonl is kept" in cluster("fewer.csv", out)
    assert session.sync(Sync())["outdated"]
    assert (out / "review.jsonl").read_bytes() == before
    labels, said = export(out)
    assert labels == dict(list(DECIDED.items())[2:])
    assert "2 of the texts labelled" in said
    assert sum(len(group["texts"]) for group in start(out).data["groups"]) == 58


def test_groups_are_kept_until_another_number_is_asked_for(out, start, monkeypatch):
    assert len(start(out).data["groups"]) == 60 // 8
    data = start(out, "--micro-clusters", 12).data
    assert len(data["groups"]) == 12
    clusters = pd.read_parquet(out / "assignments.parquet").set_index("text")["cluster"]
    for group in data["groups"]:
        assert {clusters[data["texts"][text]] for text in group["texts"]} == {group["cluster"]}
    with monkeypatch.context() as patch:
        patch.delattr(micro_clusters, "cut")
        assert start(out).data == data
    (out / ".review/plan.json").write_text("{")
    assert start(out, "--micro-clusters", 12).data == data


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["."], "holds no run.json"),
        (["out", "--micro-clusters", 2], "from 3 to 60"),
        (["out", "--micro-clusters", 61], "from 3 to 60"),
        (["out", "--export", "labelled.csv"], "no decisions yet"),
        (["out", "--export", "labelled.txt"], "End it in .csv"),
        (["out", "--export", "out/assignments.csv"], "already there"),
    ],
)
def test_a_mistake_is_named(out, arguments, message):
    assert message in ceil("review", *arguments, status=1)
    assert list(Path().iterdir()) == [out]


def test_a_second_review_points_to_the_first(out, monkeypatch):
    def serve(server):
        said.append((server.address.url, ceil("review", out, status=1)))

    said = []
    monkeypatch.setattr(ReviewServer, "serve_forever", serve)
    ceil("review", out, "--no-browser")
    [(url, refusal)] = said
    assert url in refusal


@pytest.mark.slow
def test_a_killed_server_loses_nothing_and_comes_back_at_its_address(out, monkeypatch):
    command = sys.executable, "-m", "ceil", "review", out, "--no-browser"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[1]
            assert url in ceil("review", out, status=1)  # A second one points to the first.
            base, token = url.split("#")
            decision = {"id": "a", "do": "label", "label": "Bills", "texts": tiny.TEXTS[1:2]}
            body, headers = json.dumps({"add": [decision]}), {"Authorization": f"Bearer {token}"}
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            direct.open(urllib.request.Request(f"{base}sync", body.encode(), headers)).read()
        finally:
            server.kill()
    assert export(out)[0] == {tiny.TEXTS[1]: "Bills"}
    monkeypatch.setattr(ReviewServer, "serve_forever", lambda server: None)
    assert url in ceil("review", out, "--no-browser")
