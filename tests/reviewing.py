"""Driving the review, in a browser and on the command line."""

import http.client
import json
from pathlib import Path

import command
import pandas as pd
import tiny
from playwright.sync_api import expect

from ceil.review.journal import Journal, Label, replay

TEXTS = [*tiny.TEXTS, "", f" {tiny.TEXTS[0]} "]
INPUT = pd.DataFrame({"text": TEXTS, "cluster": [f"{row:03}" for row in range(len(TEXTS))]})
DECIDED = dict.fromkeys(tiny.TEXTS[:5], "Bills") | dict.fromkeys(tiny.TEXTS[20:25], "=Parcels")
LATE = dict.fromkeys(["Nice weather", "My parcel is late", "Where is my parcel?"], "Late parcel")
LOST = ["The courier lost it", "Parcel never came"]
expect.set_options(timeout=15_000)


def ceil(*arguments, status=0):
    return command.ceil(*arguments, status=status).output


def ask(served, path, body=None, **headers):
    address = served.address
    headers = {"Authorization": f"Bearer {address.token}"} | headers
    connection = http.client.HTTPConnection("127.0.0.1", address.port)
    connection.request(
        "GET" if body is None else "POST",
        path,
        body and json.dumps(body),
        {name: value.format(port=address.port) for name, value in headers.items() if value},
    )
    response = connection.getresponse()
    return response.status, response.read().decode(), response.headers


def decide(folder, labels):
    Journal(Path(folder) / "review.jsonl").add(
        Label(id=text + label, do="label", label=label, texts=[text])
        for text, label in labels.items()
    )


def show(page, served):
    page.goto(served.address.url)
    expect(page.locator("#saved")).to_have_text("Saved")
    return page


def restart(page, served, *arguments):
    served.stop()
    served.start(*arguments)
    sync(page)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def saved(page, served):
    """The labels in the file, at the moment when the page says that all is saved."""
    expect(page.locator("#saved")).to_have_text("Saved")
    decided = replay(Journal(served.path).decisions)
    return {text: own.label for text, own in decided.items() if own.label}


def sync(page):
    page.evaluate("sync()")  # Rather than wait for the page's next poll.
