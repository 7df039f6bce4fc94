"""Asking and learning, on real results."""

import shutil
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


def learnt_names(folder="out"):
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


def test_a_round_gives_what_learn_does_and_is_undone_as_one(out, start):
    session = start(out)
    assert_asks_as_suggest_does(session, out)
    texts, before, first = session.data["texts"], session.plan.groups, learnt_names()
    for place, label in {1: "=Sum", 3: "Done"}.items():
        decide(out, {texts[text]: label for text in before[place].texts})
    shutil.copytree(out, "copy")
    assert learn(session, texts[before[5].texts[0]])["results"] == str(out)
    assert not session.sync(Sync())["outdated"]

    ceil("learn", "copy")
    for name in "assignments.csv", "clusters.csv":
        assert (out / name).read_bytes() == Path("copy", name).read_bytes()
    plan = session.plan
    assert [group.texts for group in plan.groups[:3]] == [before[n].texts for n in (1, 3, 5)]
    assert {plan.clusters[number] for number in plan.classes} == {"=Sum", "Done"}
    assert_asks_as_suggest_does(session, out, n_fixed=3)
    assert start(out).data == session.data

    assert "a round of the review" in ceil("undo", out)
    assert learnt_names().equals(first)
    assert session.sync(Sync())["outdated"]
    assert (start(out).plan.classes, start(out).plan.n_learnt) == ([], None)


@pytest.mark.parametrize("labelled_first", [True, False])
def test_a_stray_never_returns_to_the_label_that_it_was_thrown_out_of(out, start, labelled_first):
    session = start(out)
    texts = [session.data["texts"][text] for text in session.plan.groups[0].texts]
    *others, stray = texts  # The most typical one.
    decide(out, dict.fromkeys(texts if labelled_first else others, "Mine"))
    Journal(out / "review.jsonl").add([Unlabel(id="x", do="stray", texts=[stray])])
    learn(session)
    assert (learnt_names()[others] == "Mine").all()
    assert learnt_names()[stray] != "Mine"
    shutil.rmtree(out / ".review")
    Path("a.csv").write_text("row,label\n1,Mine\n21,Mine\n41,Mine\n2,Yours\n")
    ceil("learn", out, "--answers", "a.csv")
    assert learnt_names()[stray] != "Mine"


def test_names_follow_between_the_review_and_the_table(out, start):
    decide(out, DECIDED)
    learn(session := start(out))
    table = pd.read_csv(out / "clusters.csv")
    table["name"] = table["name"].replace("Bills", "Money")
    table["definition"], number = table["name"] + " defined", table["name"].tolist().index("Money")
    table.to_csv(out / "clusters.csv", index=False)
    learn(session)  # It takes the edit first.
    assert {own["label"] for own in session.sync(Sync())["decisions"]} == {"Money", "=Parcels"}
    ceil("review", out, "--export", "labelled.csv")
    assert pd.read_csv("labelled.csv")["reviewed_label"][0] == "Money"

    decide(out, dict.fromkeys(tiny.TEXTS[:5], "Fees"))
    learn(session)
    row = pd.read_csv(out / "clusters.csv").iloc[number]
    assert (row["cluster"], row["name"], row["definition"]) == (number, "Fees", "Money defined")


def test_labels_that_differ_in_case_are_one_and_a_cleared_one_is_unlearnt(out, start):
    decide(out, {tiny.TEXTS[0]: "bills", tiny.TEXTS[1]: "BILLS", tiny.TEXTS[40]: "Bills"})
    learn(session := start(out))
    assert set(learnt_names()[[tiny.TEXTS[row] for row in (0, 1, 40)]]) == {"Bills"}
    ceil("review", out, "--export", "labelled.csv")
    assert set(pd.read_csv("labelled.csv")["reviewed_label"].dropna()) == {"Bills"}
    Journal(out / "review.jsonl").add([Unlabel(id="x", do="clear", texts=[tiny.TEXTS[40]])])
    learn(session)
    assert not (learnt_names()[tiny.TEXTS[40:]] == "Bills").any()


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


def test_stopping_finishes_the_round_and_names_its_folder(out, monkeypatch):
    def serve(server):
        server.session.sync(Sync(learn_at=""))
        raise KeyboardInterrupt

    decide(out, DECIDED)
    monkeypatch.setattr(ReviewServer, "serve_forever", serve)
    assert f"learnt is in {out / 'report.html'}" in ceil("review", out, "--no-browser")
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
    names = learnt_names("next")
    assert [names[tiny.TEXTS[row]] for row in (50, 30)] == ["Mine", "Answered"]
    assert "password" in set(pd.read_csv("next/clusters.csv")["name"])
    assert Path("next/assignments.xlsx").is_file()


@pytest.mark.parametrize("method", ["KMEANS", pytest.param("CDCC", marks=pytest.mark.slow)])
def test_other_runs_learn_too(out, cluster, start, method):
    INPUT.to_csv("in.csv", index=False)
    np.save("own.npy", np.random.default_rng(0).normal(size=(len(INPUT), 8)))
    own = ["--vectors", "own.npy"] * (method == "KMEANS")
    cluster("in.csv", "next", "--method", method, *own)
    decide("next", DECIDED)
    assert learn(start("next"))["fault"] is None
    assert learnt_names("next")[list(DECIDED)].to_dict() == DECIDED
    assert Path("next/vectors.npy").exists() == bool(own)


def test_a_review_of_the_first_release_learns(tmp_path, monkeypatch, start):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "old"))
    assert learn(start("graph", "--model", "encoder"))["fault"] is None
    assert learnt_names("graph")["my invoice refund charge is late"] == "Money"
    ceil("predict", "graph/model", "new.csv", "--out", "new")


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
