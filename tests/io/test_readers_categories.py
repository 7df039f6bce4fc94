import openpyxl
import pytest

from ceil import CeilError
from ceil.cli.inputs import read_teaching
from ceil.io.categories import Category
from ceil.text.corpus import Corpus

LISTS = [
    ["Billing", "Lost or stolen card", "Top up by transfer", "Where is my card"],
    ["Feedback", "Billing"],
    ["Billing", "Status", "Complaint", "Other"],
    ["Customer feedback", "Billing"],
]


def read(path):
    return read_teaching(Corpus.of([]), [], [], str(path)).categories


@pytest.mark.parametrize("suffix", ["csv", "txt", "xlsx"])
@pytest.mark.parametrize("above", [[], ["Categories"], ["Our list", "", "NAME"]])
@pytest.mark.parametrize("names", LISTS)
def test_a_list_loses_no_name_to_a_header_and_gains_none(tmp_path, suffix, above, names):
    path = tmp_path / f"list.{suffix}"
    if suffix == "xlsx":
        book = openpyxl.Workbook()
        for line in above + names:
            book.active.append([line])
        book.save(path)
    else:
        path.write_text("\n".join(above + names))
    assert read(path) == list(map(Category, names))


def test_columns_may_have_kindred_names_but_names_are_needed(tmp_path):
    (path := tmp_path / "list.csv").write_text("Category;Examples\nBilling;Where is my invoice?\n")
    assert read(path) == [Category("Billing", examples=["Where is my invoice?"])]
    path.write_text("description\nAll about money\n")
    with pytest.raises(CeilError, match="no column 'name'"):
        read(path)
