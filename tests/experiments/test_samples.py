"""The catalog's samples, from model-written stand-ins that are laid out as the real files are."""

from dataclasses import replace

import pandas as pd
import pytest
from workshop import shipped_config

from ceil.base.errors import CeilError
from ceil.experiments.config import Upstream, parse_config
from ceil.experiments.datasets import load_dataset
from ceil.experiments.samples import draw_sample

CATALOG = parse_config(shipped_config()).catalog
#: Each set's header, and a row with the text "item N, late" and the label "7".
LAYOUTS = {
    "it_tickets": ("Document,Topic_group\n", '"item N, late",7'),
    "bitext_support": ("role,instruction,intent,response\n", 'bot,"item  N, late",7,"a\n\nb"'),
    "dstc_insurance": ("", '{"utterance": "item N, late ", "utterance_id": "i", "intent": "7"}'),
    "curekart_oos": ("sentence,label\n", '"item N, late\n",7'),
    "nhs_survey": ("code,label,subcategory,feedback\n", 'xn,Care,7 ,"item N,\nlate"'),
    "covid_questions": ("Category,Question ID,Question,Answers\n", ',7,"item N, late",'),
    "job_titles": (",vacancyTitle,conceptUri\n", 'N," item N, late",7'),
    "ar_banking": ("label,text\n", '"7","item N, late"'),
    "zh_tnews": ("", '{"label": 100, "label_desc": "7", "sentence": "item N, late", "id": N}'),
    "de_gnad": ("", "7;'item N, late'"),
}
PLAIN = Upstream([], "text", "label")


def drawn(folder, upstream, *contents):
    files = [folder / f"part{number}" for number in range(len(contents))]
    for file, content in zip(files, contents, strict=True):
        file.write_text(content, "utf-8")
    draw_sample(replace(upstream, urls=[file.as_uri() for file in files]), folder / "sample.tsv")
    return pd.read_csv(folder / "sample.tsv", sep="\t", dtype=str, keep_default_na=False)


def lines(**sizes):
    rows = (f"{label},{label} {n}\n" for label, size in sizes.items() for n in range(size))
    return "label,text\n" + "".join(rows)


@pytest.mark.parametrize("name", shipped_config("presets/real")["datasets"])
def test_each_entry_reads_its_layout(name, tmp_path):
    (header, row), entry = LAYOUTS[name], CATALOG[name]
    content = header + "".join(row.replace("N", str(n)) + "\n" for n in range(6))
    drawn(tmp_path, entry.upstream, content)
    table = load_dataset(tmp_path / "sample.tsv", entry).to_pydict()
    assert sorted(table["text"]) == [f"item {n}, late" for n in range(6)]
    assert table["label"] == ["7"] * 6


def test_articles_are_cut_and_keep_their_own_quotes(tmp_path):
    content = "".join(f"Web;'{n} \"geht''s\"; {'ä' * 400}'\n" for n in range(5))
    texts = drawn(tmp_path, CATALOG["de_gnad"].upstream, content)["text"]
    assert min(texts) == '0 "geht\'s"; '.ljust(300, "ä")


def test_a_stray_quote_costs_no_row(tmp_path):
    assert len(drawn(tmp_path, PLAIN, lines(a=5) + '"a","it says "held", still"\n')) == 6


def test_files_are_joined_without_repeats_blanks_and_small_classes(tmp_path):
    sample = drawn(tmp_path, PLAIN, lines(a=3, b=4), lines(a=5) + "b,a 0\nb,\n,c\na,NA\n")
    assert sorted(sample["text"]) == ["NA", *(f"a {n}" for n in range(5))]
    assert set(sample["label"]) == {"a"}


def test_the_largest_classes_are_kept(tmp_path):
    sample = drawn(tmp_path, replace(PLAIN, classes=2), lines(a=6, b=5, c=7))
    assert set(sample["label"]) == {"a", "c"}


def test_a_large_file_gives_the_same_3000_in_any_order(tmp_path):
    sample = drawn(tmp_path, PLAIN, lines(a=3000, b=1000))
    assert len(sample) == 3000
    assert sample.equals(drawn(tmp_path, PLAIN, lines(b=1000, a=3000)))


@pytest.mark.parametrize(
    ("upstream", "content", "message"),
    [
        (replace(PLAIN, text="body"), lines(a=5), r"Cannot read .*part0.*body"),
        (replace(PLAIN, format="jsonl"), lines(a=5), r"Cannot read .*part0"),
        (PLAIN, lines(a=4), "no class of 5"),
    ],
)
def test_a_file_that_is_not_as_described_is_named(upstream, content, message, tmp_path):
    with pytest.raises(CeilError, match=message):
        drawn(tmp_path, upstream, content)


def test_a_missing_file_names_the_ways_out(tmp_path):
    with pytest.raises(CeilError, match=r"Cannot download .*absent.*CEIL_DATA"):
        draw_sample(replace(PLAIN, urls=[(tmp_path / "absent").as_uri()]), tmp_path / "out")
