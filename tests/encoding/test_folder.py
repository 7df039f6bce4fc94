"""Models by name: the Hub's own client against a stand-in for the Hub on this machine."""

import hashlib
import json
import shutil
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pytest
import tiny
import torch
from command import ceil
from huggingface_hub import constants
from safetensors.torch import load_file
from workshop import write_rows

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.settings import ComputeSettings, EncoderSettings
from ceil.encoding import embed
from ceil.encoding.folder import _completed, model_folder
from ceil.encoding.spec import EncodingSpec
from ceil.train.pretrained import Pretrained

NAME, COMMIT = "maker/tiny", "c" * 40


class Answers(BaseHTTPRequestHandler):
    """Serves the server's `folder` as the model `NAME`. Paths with its `broken` text fail."""

    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.asked.append(path)
        files = {
            file.relative_to(hub.folder).as_posix(): file.read_bytes()
            for file in hub.folder.rglob("*")
            if file.is_file()
        }
        if hub.broken and hub.broken in path:
            self.answer(hub.status)
        elif path.startswith(f"/api/models/{NAME}/revision/"):
            about = {"id": NAME, "sha": COMMIT, "siblings": [{"rfilename": n} for n in files]}
            self.answer(200, json.dumps(about).encode())
        elif path.startswith(f"/api/models/{NAME}/tree/"):
            tree = [{"type": "file", "path": n, "size": len(files[n]), "oid": "0"} for n in files]
            self.answer(200, json.dumps(tree).encode())
        elif path.startswith(f"/{NAME}/resolve/") and (name := path.split("/", 5)[5]) in files:
            self.answer(200, files[name])
        else:
            self.answer(404)

    do_HEAD = do_GET

    def answer(self, status, body=b""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def point_at(port, monkeypatch):
    endpoint = f"http://127.0.0.1:{port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", endpoint)


def as_a_new_run():
    _completed.cache_clear()
    embed._checkpoint.cache_clear()


@pytest.fixture
def hub(tiny_model, tmp_path, monkeypatch):
    """It holds a model that pools by [CLS], so a copy without its pooling gives other vectors."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # Between the client's retries.
    as_a_new_run()
    with ThreadingHTTPServer(("127.0.0.1", 0), Answers) as server:
        server.folder = shutil.copytree(tiny_model, tmp_path / "model")
        server.asked, server.broken, server.status = [], "", 503
        tiny.add_modules(server.folder, "cls_token")
        point_at(server.server_port, monkeypatch)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def spec_of(model):
    return EncodingSpec.of(EncoderSettings(model=str(model)), prompted=False, english=True)


def embedded(model):
    return embed.embed_texts(tiny.TEXTS[::12], spec_of(model), ComputeSettings("cpu"))


def names_in(folder):
    return {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}


def fetch_one_by_one(names):
    for name in names:
        huggingface_hub.hf_hub_download(NAME, name)


@pytest.mark.parametrize("form", ["usual", "no modules", "handed over", "converted"])
def test_a_downloaded_model_is_used_without_asking_the_hub(hub, form):
    if form == "no modules":
        (hub.folder / "modules.json").unlink()
    elif form == "handed over":
        tiny.write_json(hub.folder / "1_Pooling/config.json", {"pooling_mode": "lasttoken"})
    elif form == "converted":
        torch.save(load_file(hub.folder / "model.safetensors"), hub.folder / "pytorch_model.bin")
        (hub.folder / "model.safetensors").unlink()
    model_folder(spec_of(NAME))
    as_a_new_run()
    hub.asked.clear()
    found = embedded(NAME)
    np.testing.assert_array_equal(found.vectors, embedded(hub.folder).vectors)
    assert (found.revision, hub.asked) == (COMMIT, [])


def test_cluster_predict_and_tuning_take_a_copy_that_another_tool_fetched(hub, tmp_path):
    fetch_one_by_one(names_in(hub.folder))
    hub.asked.clear()
    write_rows(rows := tmp_path / "in.csv", zip(tiny.TEXTS, tiny.LABELS, strict=True))
    ceil("cluster", rows, "--text", "text", "-k", 3, "--model", NAME, "--out", tmp_path / "a")
    ceil("predict", tmp_path / "a/model", rows, "--text", "text", "--out", tmp_path / "b")
    Pretrained(spec_of(NAME)).save(saved := tmp_path / "saved")
    np.testing.assert_array_equal(embedded(saved).vectors, embedded(hub.folder).vectors)
    assert hub.asked == []


def test_weights_are_downloaded_in_one_form(hub):
    spare = {"pytorch_model.bin", "tf_model.h5", "onnx/model.onnx", "onnx/config.json"}
    needed = names_in(hub.folder) | {"2_Dense/pytorch_model.bin"}
    for name in spare | needed:
        (hub.folder / name).parent.mkdir(exist_ok=True)
        (hub.folder / name).touch()
    assert names_in(model_folder(spec_of(NAME))) == needed


def test_a_download_that_broke_off_is_completed(hub):
    hub.broken = "modules.json"
    with pytest.raises(CeilError, match="Hub is down or busy"):
        embedded(NAME)
    hub.broken = ""
    np.testing.assert_array_equal(embedded(NAME).vectors, embedded(hub.folder).vectors)


def test_a_copy_without_its_pooling_is_used_with_a_warning_until_the_hub_answers(hub, tiny_model):
    fetch_one_by_one(
        ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    )
    hub.asked.clear()
    hub.broken = "/"
    with pytest.warns(CeilWarning, match="may lack files"):
        np.testing.assert_array_equal(embedded(NAME).vectors, embedded(tiny_model).vectors)
    assert len(hub.asked) == 1
    hub.broken = ""
    as_a_new_run()
    np.testing.assert_array_equal(embedded(NAME).vectors, embedded(hub.folder).vectors)


def test_an_unknown_model_is_named_with_the_way_to_a_folder(hub):
    with pytest.raises(CeilError, match=r"'maker/other'. Check its name.*give the folder"):
        embedded("maker/other")


@pytest.mark.parametrize("status", [429, 500, 502, 503])
@pytest.mark.parametrize("broken", ["/", "/tree/", "/resolve/"])
def test_a_server_error_is_not_blamed_on_the_name(hub, broken, status):
    hub.broken, hub.status = broken, status
    with pytest.raises(CeilError, match=rf"down or busy \(HTTP status {status}\)") as raised:
        embedded(NAME)
    assert "its name" not in str(raised.value)


@pytest.mark.parametrize("fetched", [[], ["config.json", "modules.json", "tokenizer.json"]])
def test_with_no_network_and_no_weights_the_model_is_refused(hub, monkeypatch, fetched):
    fetch_one_by_one(fetched)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_at(closed.getsockname()[1], monkeypatch)
        with pytest.raises(CeilError, match=r"'maker/tiny'. Check its name and the network"):
            embedded(NAME)
