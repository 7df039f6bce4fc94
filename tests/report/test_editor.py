"""The dialog that renames, merges and moves."""

import pages
from playwright.sync_api import expect


def saved(page):
    page.click("#edit-save")
    return pages.read_download(page, "#edits-download")


def test_a_merge_can_be_given_a_new_name(page):
    page.click("#edit-cluster-3")
    page.select_option("#edit-merge", label="Refund")
    page.fill("#edit-name", "Charges")
    expect(page.locator("#edit-save")).to_have_text("Merge")
    assert saved(page)["name"].tolist()[2:] == ["Charges", "Charges", "Password"]


def test_a_name_that_was_typed_first_is_the_name_of_the_merge(page):
    page.click("#edit-cluster-3")
    page.fill("#edit-name", "Charges")
    page.select_option("#edit-merge", label="Refund")
    assert saved(page)["name"].tolist()[2:] == ["Charges", "Charges", "Password"]


def test_a_merge_cannot_take_the_name_of_a_third_cluster(page):
    page.click("#edit-cluster-3")
    page.select_option("#edit-merge", label="Refund")
    page.fill("#edit-name", "password")
    page.click("#edit-save")
    expect(page.locator("#editor")).to_be_visible()
    expect(page.locator("#edit-merge")).to_have_value("2")


def test_a_name_that_starts_as_another_does_neither_merges_nor_moves(page):
    page.click("#edit-cluster-0")
    page.keyboard.type("Refund for a late parcel")
    first = saved(page).iloc[0]
    assert (first["name"], first["theme_name"]) == ("Refund for a late parcel", "Delivery")
