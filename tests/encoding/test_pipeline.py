"""Models in the layouts that their makers ship, against sentence-transformers."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import tiny
import torch
import transformers
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

from ceil.base import errors
from ceil.base.errors import CeilError
from ceil.base.neighbours import unit
from ceil.base.settings import ComputeSettings, EncoderSettings
from ceil.encoding import embed
from ceil.encoding.spec import EncodingSpec

TEXTS = [*tiny.TEXTS[::12], "My PARCEL is Lost", "a", "", "late " * 20, "my refund " * 40, "包裹"]
PROMPT = {"prompts": {"topic": "about: "}, "default_prompt_name": "topic"}
IDENTITY = "torch.nn.modules.linear.Identity"


def spec_of(model, **changes):
    settings = EncoderSettings(model=str(model))
    return replace(EncodingSpec.of(settings, prompted=False, english=True), **changes)


def embedded(model, **changes):
    return embed.embed_texts(TEXTS, spec_of(model, **changes), ComputeSettings("cpu"))


def assert_as_its_makers_meant(model, *, fast):
    theirs = SentenceTransformer(str(model), device="cpu").float().encode(TEXTS)
    np.testing.assert_allclose(unit(embedded(model).vectors), unit(theirs), atol=1e-5)
    assert bool(embed.load_checkpoint(*embed.resolve(spec_of(model)))) == fast


@pytest.fixture
def folder(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


@pytest.mark.parametrize("family", [*tiny.FAMILIES, "camembert"])
def test_each_family_equals_sentence_transformers(tmp_path, family):
    model = tiny.add_modules(tiny.save_model(tmp_path, family, head=False))
    assert_as_its_makers_meant(model, fast=True)


@pytest.mark.parametrize(
    ("layout", "fast"),
    [
        ({"pooling": "cls_token", "dense": [(32, tiny.TANH)]}, True),
        ({"dense": [(20, tiny.TANH), (8, IDENTITY)]}, True),
        ({"pooling": "max_tokens"}, True),
        ({"body": {"max_seq_length": 6}}, True),
        ({"whole": PROMPT}, True),
        ({"pooling": "weightedmean_tokens", "whole": PROMPT}, False),
        ({"dense": [(8, "torch.nn.modules.activation.ReLU")]}, False),
        ({"whole": {"truncate_dim": 8}}, False),
    ],
    ids=str,
)
def test_old_and_new_layouts_equal_sentence_transformers(folder, tmp_path, layout, fast):
    assert_as_its_makers_meant(tiny.add_modules(folder, **layout), fast=fast)
    SentenceTransformer(str(folder), device="cpu").save(
        str(tmp_path / "new"), create_model_card=False
    )
    assert_as_its_makers_meant(tmp_path / "new", fast=fast)


def test_a_prompt_that_is_left_out_of_the_mean_is_handed_over(folder):
    tiny.add_modules(folder, whole=PROMPT)
    tiny.write_json(folder / "1_Pooling/config.json", {"include_prompt": False})
    assert_as_its_makers_meant(folder, fast=False)


@pytest.mark.parametrize("lower", [False, True])
def test_case_is_read_as_the_configs_say(folder, lower):
    cased = {"tokenizer_class": "BertTokenizer", "do_lower_case": False}
    tiny.write_json(folder / "tokenizer_config.json", cased)
    tiny.add_modules(folder, body={"do_lower_case": lower})
    assert_as_its_makers_meant(folder, fast=True)
    pair = embed.embed_texts(["LOST", "lost"], spec_of(folder), ComputeSettings("cpu"))
    assert pair.n_distinct == 2 - lower


@pytest.mark.parametrize("form", ["bin", "vocab.txt", "gamma", "float16", "bfloat16"])
def test_older_and_rarer_files_give_the_same_vectors(folder, form):
    before, file = embedded(folder), folder / "model.safetensors"
    weights = {name: value.clone() for name, value in load_file(file).items()}
    if form == "bin":
        torch.save(weights, folder / "pytorch_model.bin")
        file.unlink()
    elif form == "vocab.txt":
        ids = Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab()
        (folder / "vocab.txt").write_text("\n".join(sorted(ids, key=ids.get)))
        (folder / "tokenizer.json").unlink()
        (folder / "tokenizer_config.json").unlink()
    elif form == "gamma":
        save_file({n.replace("Norm.weight", "Norm.gamma"): v for n, v in weights.items()}, file)
    else:
        save_file({name: value.to(getattr(torch, form)) for name, value in weights.items()}, file)
    after, exact = embedded(folder), "float" not in form
    np.testing.assert_allclose(after.vectors, before.vectors, atol=0 if exact else 0.03)
    assert (after.fingerprint == before.fingerprint) == exact


def test_a_newer_architecture_is_handed_over(folder):
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4}
    ids = {f"{role}_token_id": 1 for role in ("pad", "bos", "eos", "cls", "sep")}
    config = transformers.ModernBertConfig(vocab_size=200, num_hidden_layers=2, **sizes, **ids)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    assert_as_its_makers_meant(folder, fast=False)
    found = embedded(folder, max_length=30)
    assert (found.n_cut, found.max_length, found.n_distinct) == (1, 30, len(TEXTS))
    assert found.fingerprint == embedded(folder).fingerprint


def test_static_embeddings_are_handed_over(folder, tmp_path):
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    static = StaticEmbedding(Tokenizer.from_file(str(folder / "tokenizer.json")), embedding_dim=8)
    SentenceTransformer(modules=[static]).save(str(tmp_path / "static"), create_model_card=False)
    assert_as_its_makers_meant(tmp_path / "static", fast=False)


def test_a_light_install_says_what_another_model_needs(folder, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    with pytest.raises(CeilError, match="needs the package sentence-transformers"):
        embedded(tiny.add_modules(folder, "lasttoken"))


def test_a_stored_model_of_the_first_format_keeps_its_plain_mean(folder):
    before = embedded(folder)
    tiny.add_modules(folder, "cls_token", [(8, tiny.TANH)], {"max_seq_length": 6}, PROMPT)
    after = embedded(folder, plain_mean=True)
    np.testing.assert_array_equal(after.vectors, before.vectors)
    assert after.fingerprint == before.fingerprint


@pytest.mark.parametrize("gone", ["tokenizer*", "tokenizer.json"])
def test_a_folder_with_no_tokenizer_is_refused(folder, gone):
    tiny.write_json(folder / "tokenizer_config.json", {"tokenizer_class": "BertTokenizer"})
    for path in folder.glob(gone):
        path.unlink()
    with pytest.raises(CeilError, match="no tokenizer files"):
        embedded(folder)


@pytest.mark.parametrize(
    "name", ["model.safetensors", "tokenizer.json", "modules.json", "1_Pooling/config.json"]
)
def test_a_cut_off_file_is_a_message(folder, name):
    tiny.add_modules(folder)
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(CeilError, match="Cannot load the model"):
        embedded(folder)


def test_missing_weights_are_named(folder):
    weights = load_file(folder / "model.safetensors")
    kept = {name: value.clone() for name, value in weights.items() if "layer.1." not in name}
    save_file(kept, folder / "model.safetensors")
    with pytest.raises(CeilError, match=r"lacks weights, such as encoder\.layer\.1"):
        embedded(folder)


@pytest.mark.parametrize("place", ["module", "activation", "bert", "unknown"])
def test_a_models_own_code_runs_only_when_trusted(folder, tmp_path, monkeypatch, place):
    ran, name = tmp_path / "ran", f"own_{place}"
    (folder / f"{name}.py").write_text(
        f"open({str(ran)!r}, 'w').close()\n"
        "from torch.nn import Tanh\n"
        "from transformers import BertConfig, BertModel\n"
        "from sentence_transformers.sentence_transformer.modules import Pooling\n"
    )
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(
        "transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "code")
    )
    tiny.add_modules(folder, dense=[(8, f"{name}.Tanh" if place == "activation" else tiny.TANH)])
    if place == "module":
        modules = json.loads((folder / "modules.json").read_text())
        modules[1]["type"] = f"{name}.Pooling"
        (folder / "modules.json").write_text(json.dumps(modules))
    elif place != "activation":
        own = {"AutoModel": f"{name}.BertModel", "AutoConfig": f"{name}.BertConfig"}
        tiny.write_json(folder / "config.json", {"auto_map": own, "model_type": place})
    with pytest.raises(CeilError, match="--trust-remote-code"):
        embedded(folder)
    assert not ran.exists()
    if place in {"module", "activation"}:
        assert embedded(folder, trust_remote_code=True).vectors.shape == (len(TEXTS), 8)
        assert ran.exists()
