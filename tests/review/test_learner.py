"""Asking and learning, on real results."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tiny
from reviewing import DECIDED, INPUT, ceil, decide

from ceil.encoding import embed
from ceil.review.journal import Journal, Unlabel
from ceil.review.server import ReviewServer
from ceil.review.session import Sync

RELEASED = Path(__file__).parents[1] / "released" / "1"


def learn(session, at=tiny.TEXTS[50]):
    session.sync(Sync(learn_at=at))
    session.wait()
    return session.sync(Sync())["learning"]


def files(folder):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in found if ".review" not in path.parts}


def learnt_names(folder="out/learnt"):
    return pd.read_parquet(f"{folder}/assignments.parquet").set_index("text")["cluster_name"]


def assert_asks_as_suggest_does(session, folder, n_fixed=0):
    ceil("suggest", folder, "--texts", "--out", "questions.csv")
    texts, groups = session.data["texts"], session.plan.groups
    place = {texts[text]: place for place, group in enumerate(groups) for text in group.texts}
    firsts = {}
    for text in pd.read_csv("questions.csv")["text"]:
        firsts.setdefault(place[text], text)
    asked = {place: text for place, text in firsts.items() if place >= n_fixed}
    assert list(asked) == list(range(n_fixed, n_fixed + len(asked)))
    assert [texts[groups[place].question] for place in asked] == list(asked.values()) != []


def test_a_round_gives_what_clustering_the_export_does_and_keeps_the_run(out, cluster, start):
    session = start(out)
    assert_asks_as_suggest_does(session, out)
    texts, before = session.data["texts"], session.plan.groups
    for place, label in {1: "=Sum", 3: "Done"}.items():
        decide(out, {texts[text]: label for text in before[place].texts})
    stray = texts[before[2].texts[0]]
    decide(out, {stray: "Done"})
    Journal(out / "review.jsonl").add([Unlabel(id="x", do="stray", texts=[stray])])
    reviewed = files(out)
    assert learn(session, texts[before[5].texts[0]])["results"] == str(out / "learnt")
    assert reviewed.items() < files(out).items()

    ceil("review", out, "--export", "labelled.parquet")
    cluster("labelled.parquet", "next", "--labels", "reviewed_label")
    for name in "assignments.csv", "clusters.csv":
        pd.testing.assert_frame_equal(
            pd.read_csv(out / "learnt" / name), pd.read_csv(f"next/{name}"), atol=1e-3
        )
    plan = session.plan
    assert [group.texts for group in plan.groups[:3]] == [before[n].texts for n in (1, 3, 5)]
    assert {plan.clusters[number] for number in plan.classes} == {"=Sum", "Done"}
    assert_asks_as_suggest_does(session, out / "learnt", n_fixed=3)
    assert start(out).data == session.data
    (out / "review.jsonl").unlink()
    assert start(out).plan.groups == before


def test_rounds_encode_no_text_twice_and_have_as_many_clusters_as_they_need(
    out, start, monkeypatch, tmp_path
):
    def counted(texts, *more):
        encoded.extend(texts)
        return run_encoder(texts, *more)

    encoded, run_encoder = [], embed.run_encoder
    monkeypatch.setattr(embed, "run_encoder", counted)
    monkeypatch.setenv("CEIL_CACHE", str(tmp_path / "empty"))
    session = start(out)
    assert "nothing to learn from" in learn(session)["fault"]
    for labels in dict(zip(tiny.TEXTS, "ABCDE", strict=False)), dict.fromkeys(tiny.TEXTS, "All"):
        decide(out, labels)
        assert learn(session)["fault"] is None
        assert learnt_names()[list(labels)].to_dict() == labels
    assert len(encoded) == len(set(encoded)) > 0
    assert [path.name for path in out.glob("learnt*")] == ["learnt"]


def test_learnt_results_that_the_user_has_changed_are_left_alone(out, start):
    decide(out, DECIDED)
    learn(session := start(out))
    table = out / "learnt/clusters.csv"
    table.write_bytes(table.read_bytes().replace(b"Bills", b"Edited"))
    ceil("apply", out / "learnt")
    edited = files(out / "learnt")
    (out / "learnt_2").write_text("A file of the user's")
    assert learn(session)["results"] == str(out / "learnt_3")
    assert files(out / "learnt") == edited


def test_stopping_finishes_the_round_and_names_its_folder(out, monkeypatch):
    def serve(server):
        server.session.sync(Sync(learn_at=""))
        raise KeyboardInterrupt

    decide(out, DECIDED)
    monkeypatch.setattr(ReviewServer, "serve_forever", serve)
    assert f"learnt is in {out / 'learnt'}" in ceil("review", out, "--no-browser")
    assert learnt_names()[list(DECIDED)].to_dict() == DECIDED


def test_the_runs_answers_pairs_and_categories_carry_on(out, cluster, start):
    INPUT.to_csv("in.csv", index=False)
    Path("pairs.csv").write_text("a,b,link\n11,51,must\n")
    Path("answers.csv").write_text(f"row,text,label\n31,{tiny.TEXTS[30]},Answered\n")
    Path("names.csv").write_text("name\npassword\n")
    given = "--pairs", "pairs.csv", "--answers", "answers.csv", "--categories", "names.csv"
    cluster("in.csv", "next", *given, "--format", "xlsx")
    decide("next", {tiny.TEXTS[10]: "Mine"})
    learn(start("next"))
    names = learnt_names("next/learnt")
    assert [names[tiny.TEXTS[row]] for row in (50, 30)] == ["Mine", "Answered"]
    assert "password" in set(pd.read_csv("next/learnt/clusters.csv")["name"])
    assert Path("next/learnt/assignments.xlsx").is_file()


@pytest.mark.parametrize("method", ["KMEANS", pytest.param("CDCC", marks=pytest.mark.slow)])
def test_other_runs_learn_too(out, cluster, start, method):
    INPUT.to_csv("in.csv", index=False)
    np.save("own.npy", np.random.default_rng(0).normal(size=(len(INPUT), 8)))
    own = ["--vectors", "own.npy"] * (method == "KMEANS")
    cluster("in.csv", "next", "--method", method, *own)
    decide("next", DECIDED)
    assert learn(start("next"))["fault"] is None
    assert learnt_names("next/learnt")[list(DECIDED)].to_dict() == DECIDED
    assert Path("next/learnt/vectors.npy").exists() == bool(own)


def test_a_review_of_the_first_release_keeps_its_groups_and_learns(tmp_path, monkeypatch, start):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "old"))
    groups = start("graph", "--model", "encoder", "--pieces", 5).plan.groups[::-1]
    kept = Path("graph/.review/plan.json")
    fields = "cluster", "name", "keywords", "texts", "near"
    pieces = [{name: asdict(group)[name] for name in fields} for group in groups]
    stored = {"run": json.loads(kept.read_text())["run"], "pieces": pieces}
    kept.rename(kept.with_name("pieces.json")).write_text(json.dumps(stored))
    before = files("graph")

    session = start("graph", "--model", "encoder")
    assert [group.texts for group in session.plan.groups] == [group.texts for group in groups]
    assert learn(session)["fault"] is None
    assert learnt_names("graph/learnt")["my invoice refund charge is late"] == "Money"
    assert before.items() < files("graph").items()
    ceil("predict", "graph/learnt/model", "new.csv", "--out", "new")


def test_non_answers_are_reviewed_apart_before_and_after_a_round(out, cluster, start):
    empty = {"n/a", "no comment", "see above", "???"}
    pd.DataFrame({"text": [*tiny.TEXTS, *sorted(empty)]}).to_csv("some.csv", index=False)
    cluster("some.csv", "some")
    session = start("some", "--micro-clusters", 3)
    decide("some", DECIDED)
    for _ in range(2):
        texts, plan = session.data["texts"], session.plan
        [group] = [each for each in plan.groups if empty & {texts[text] for text in each.texts}]
        assert {texts[text] for text in group.texts} == empty
        assert (group.name, plan.clusters[group.cluster], group.near) == ("No answer",) * 2 + ([],)
        assert learn(session)["fault"] is None
