"""A round of learning as the page shows it. The test decides when each stage ends."""

from playwright.sync_api import expect
from reviewing import LATE, LOST, press, saved, show, sync

from ceil.base.errors import CeilError


def test_the_place_and_the_decisions_outlast_a_round(page, served):
    learner, other = served.learner, show(page.context.new_page(), served)
    press(page, "a")
    expect(page.locator("#last")).to_contain_text("nothing to learn from")
    press(page, "Enter j a Enter")
    expect(page.locator("#last")).to_contain_text("while ceil is learning")
    assert saved(page, served) == LATE
    sync(other)
    expect(other.locator("#learnt")).to_contain_text("Learning")

    learner.may_fit.set()
    expect(page.locator("#learnt")).to_contain_text("Writing")
    assert learner.rounds == [LATE]
    for tab in page, other:
        expect(tab.locator(".entry .name").first).to_have_text("<b>Markup</b>")
    expect(page.locator("#texts [aria-selected]")).to_contain_text(LOST[1])
    expect(page.locator("#choices .choice").first).to_contain_text("Late parcelLearnt")
    press(page, "Enter")
    assert saved(page, served) == LATE | dict.fromkeys(LOST, "Late parcel")

    learner.may_write.set()
    expect(page.locator("#learnt")).to_contain_text("<i>out<i> · 1 decision since")


def test_a_learnt_label_follows_a_rename(page, served):
    served.learner.may_fit.set()
    served.learner.may_write.set()
    press(page, "Enter a")
    expect(page.locator("#last")).to_contain_text("Learnt")
    press(page, "l r z Enter h")
    expect(page.locator("#choices .name")).to_have_text(["z", "Lost parcel"])


def test_a_label_that_was_learnt_from_single_texts_is_offered(page, served):
    served.learner.may_fit.set()
    served.learner.may_write.set()
    press(page, "t z Enter a")
    expect(page.locator("#last")).to_contain_text("Learnt")
    press(page, "h")
    expect(page.locator("#choices .choice").first).to_contain_text("zLearnt")


def test_a_cluster_of_its_own_is_offered_a_new_label_and_then_the_one_it_was_given(page, served):
    served.learner.joins = False
    served.learner.may_fit.set()
    served.learner.may_write.set()
    press(page, "Enter a")
    expect(page.locator("#last")).to_contain_text("Learnt")
    expect(page.locator("#choices .choice").first).to_contain_text("Its ownNew label")
    press(page, "n z Enter")
    expect(page.locator("#choices .name").first).to_have_text("z")


def test_a_round_that_fails_says_why_and_the_review_carries_on(page, served):
    served.learner.fault = CeilError("The encoder is gone.")
    served.learner.may_fit.set()
    press(page, "Enter a")
    expect(page.locator("#alert")).to_have_text("Nothing was learnt. The encoder is gone.")
    press(page, "Enter")
    assert saved(page, served).keys() == {*LATE, *LOST}
