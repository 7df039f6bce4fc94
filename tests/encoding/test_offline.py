"""A model that was downloaded, and a hub that no longer answers."""

import shutil
import socket
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import tiny
import torch
from command import ceil
from huggingface_hub import constants
from safetensors.torch import load_file
from workshop import write_rows

from ceil.base.errors import CeilError
from ceil.base.settings import ComputeSettings, EncoderSettings
from ceil.encoding import embed
from ceil.encoding.pipeline import hub_answers
from ceil.encoding.spec import EncodingSpec
from ceil.train.pretrained import Pretrained

COMMIT = "c" * 40


def point_at(port, monkeypatch):
    endpoint = f"http://127.0.0.1:{port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)  # It has a try of its own.


@pytest.fixture
def tries(monkeypatch):
    """The connections that were tried. Each goes to a closed port, and a retry fails the test."""
    tried, connect, sleep = [], socket.create_connection, time.sleep
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_at(closed.getsockname()[1], monkeypatch)

        def refused(address, *args, **kwargs):
            tried.append(address)
            return connect(closed.getsockname(), *args, **kwargs)

        def wait(seconds):
            return (
                pytest.fail("It waits to try again.") if tried and seconds >= 1 else sleep(seconds)
            )

        monkeypatch.setattr(socket, "create_connection", refused)
        monkeypatch.setattr(time, "sleep", wait)
        yield tried


@pytest.fixture
def copy(tiny_model, tmp_path, monkeypatch):
    """The name of a model and its folder, as `hf download` leaves it: no absent file is noted."""
    name = f"maker/{tmp_path.name.strip('_')}"  # What was found under a name is remembered.
    home = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
    folder = shutil.copytree(tiny_model, home / "snapshots" / COMMIT)
    (home / "refs").mkdir()
    (home / "refs/main").write_text(COMMIT)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(home.parent))
    return name, folder


def spec_of(model, **changes):
    settings = EncoderSettings(model=str(model))
    return replace(EncodingSpec.of(settings, prompted=False, english=True), **changes)


def vectors(model):
    return embed.embed_texts(tiny.TEXTS[::12], spec_of(model), ComputeSettings("cpu")).vectors


def test_cluster_and_predict_try_the_hub_once(copy, tries, tmp_path):
    name, folder = copy
    tiny.add_modules(folder)
    write_rows(rows := tmp_path / "in.csv", zip(tiny.TEXTS, tiny.LABELS, strict=True))
    ceil("cluster", rows, "--text", "text", "-k", 3, "--model", name, "--out", tmp_path / "a")
    ceil("predict", tmp_path / "a/model", rows, "--text", "text", "--out", tmp_path / "b")
    assert len(tries) == 1


@pytest.mark.parametrize("form", ["handed over", "converted"])
def test_a_model_that_needs_transformers_tries_the_hub_once(form, copy, tries):
    name, folder = copy
    tiny.add_modules(folder, "lasttoken" if form == "handed over" else "mean_tokens")
    if form == "converted":
        torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
        (folder / "model.safetensors").unlink()
    np.testing.assert_array_equal(vectors(name), vectors(folder))
    assert len(tries) == 1


def test_a_model_to_tune_tries_the_hub_once(copy, tries, tmp_path):
    name, folder = copy
    tiny.add_modules(folder, "cls_token")
    Pretrained(spec_of(name)).save(tmp_path / "saved")
    np.testing.assert_array_equal(vectors(tmp_path / "saved"), vectors(folder))
    assert len(tries) == 1


def test_a_copy_without_its_weights_is_refused_without_retries(copy, tries):
    name, folder = copy
    tiny.add_modules(folder)
    (folder / "model.safetensors").unlink()
    with pytest.raises(CeilError, match="Check its name and the network"):
        vectors(name)


def test_a_hub_that_lacks_the_file_asked_for_still_answers(monkeypatch):
    class Missing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Missing) as server:
        point_at(server.server_port, monkeypatch)
        threading.Thread(target=server.handle_request, daemon=True).start()
        assert hub_answers("maker/static", COMMIT)
