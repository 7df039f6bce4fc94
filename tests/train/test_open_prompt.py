import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import tiny
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from ceil.base.errors import CeilError
from ceil.base.settings import ClassifySettings
from ceil.base.validation import parse_settings
from ceil.train import classify as module
from ceil.train.classify import classify, prompt_scorer
from ceil.train.open_prompt import import_openprompt
from ceil.train.verbalize import LabelWord

needs_openprompt = pytest.mark.skipif(
    find_spec("openprompt") is None and not os.environ.get("CEIL_REQUIRE_OPENPROMPT"),
    reason="OpenPrompt is not installed: run `make install-openprompt`.",
)

CLASSES, ROWS = np.repeat([0, 1, 2], 20), np.arange(0, 60, 7)
#: Unequal classes, words of one, two and four tokens, a repeated token, and a shared word.
WORDS = [["invoice", "shipment", "late"], ["parcel"], ["noon", "late"]]


def label_words(state, words=WORDS):
    return [
        LabelWord(cluster, rank, word, state.encodings.vocabulary.ids([word])[0], 1)
        for cluster, own in enumerate(words)
        for rank, word in enumerate(own)
    ]


def first_step(state, words, backend, monkeypatch, noise):
    """The loss that `classify` descends on ROWS, and its gradient."""
    found = []

    def record(loss_of, batches, optimizers, *rest):
        loss = loss_of(ROWS)
        loss.backward()
        found.extend([loss.detach(), [p.grad for p in optimizers[0].parameters]])

    monkeypatch.setattr(module, "descend", record)
    classify(state, CLASSES, words, ClassifySettings(backend=backend, noise=noise), 0)
    return found


@needs_openprompt
@pytest.mark.parametrize("head", [True, False])
@pytest.mark.parametrize("depth", ["stream", "top", "all"])
def test_both_backends_give_the_same_scores_loss_and_gradient(
    encoder_for, depth, head, tmp_path, monkeypatch
):
    state = encoder_for(depth=depth, model=tiny.save_model(tmp_path, head=head))
    words, encoder = label_words(state), state.open()
    assert {len(word.token_ids) for word in words} == {1, 2, 4}
    native, theirs = (
        prompt_scorer(encoder, words, ClassifySettings(backend=backend))
        for backend in ("native", "openprompt")
    )
    assert type(theirs.model).__module__ == "openprompt.pipeline_base"
    torch.testing.assert_close(theirs(ROWS, None), native(ROWS, None))
    torch.testing.assert_close(
        first_step(state, words, "openprompt", monkeypatch, noise=0.2),
        first_step(state, words, "native", monkeypatch, noise=0.2),
    )


@needs_openprompt
@torch.no_grad()
def test_the_backends_agree_on_random_verbalizers(encoder_for):
    encoder, random = encoder_for().open(), np.random.default_rng(0)
    for _ in range(20):
        words = [
            LabelWord(
                cluster, rank, "", random.integers(30, size=random.integers(1, 5)).tolist(), 1
            )
            for cluster in random.permutation(random.integers(1, 6)).tolist()
            for rank in range(random.integers(1, 5))
        ]
        torch.testing.assert_close(
            prompt_scorer(encoder, words, ClassifySettings(backend="openprompt"))(ROWS, None),
            prompt_scorer(encoder, words, ClassifySettings())(ROWS, None),
        )


@needs_openprompt
@pytest.mark.parametrize("post_log_softmax", [False, True])
def test_the_native_backend_matches_openprompt_on_a_plain_transformers_model(
    encoder_for, tiny_model, monkeypatch, post_log_softmax
):
    openprompt, tokenizer = import_openprompt(), AutoTokenizer.from_pretrained(tiny_model)
    template = openprompt.prompts.ManualTemplate(
        tokenizer, '{"placeholder": "text_a"} about {"mask"} .'
    )
    verbalizer = openprompt.prompts.ManualVerbalizer(
        tokenizer,
        num_classes=3,
        label_words=WORDS,
        multi_token_handler="mean",
        post_log_softmax=post_log_softmax,
    )
    plm = AutoModelForMaskedLM.from_pretrained(tiny_model)
    model = openprompt.PromptForClassification(plm, template, verbalizer)
    prompts = [f"[CLS] {tiny.TEXTS[row]} about [MASK] . [SEP]" for row in ROWS]
    batch = dict(tokenizer(prompts, padding=True, add_special_tokens=False, return_tensors="pt"))
    expected = model({**batch, "loss_ids": batch["input_ids"] == tokenizer.mask_token_id}).detach()

    state = encoder_for(template="[X] about [MASK] .")
    words = label_words(state)
    scores = prompt_scorer(state.open(), words, ClassifySettings())(ROWS, None)
    if post_log_softmax:
        scores, expected = scores.log_softmax(dim=1), expected.log_softmax(dim=1)
    # Cached states and the head's embeddings are float16.
    torch.testing.assert_close(scores, expected, atol=5e-3, rtol=0)
    loss = first_step(state, words, "native", monkeypatch, noise=0)[0]
    their_loss = torch.nn.CrossEntropyLoss()(expected, torch.tensor(CLASSES[ROWS]))
    torch.testing.assert_close(loss, their_loss, atol=2e-3, rtol=0)


@needs_openprompt
def test_openprompts_own_syntax_is_plain_text_in_templates_and_label_words(encoder_for):
    state = encoder_for(template='{"text": 1 / 0} [MASK] [X]')
    words, encoder = label_words(state, [["<!>late"], ["{late}"], ["late"]]), state.open()
    torch.testing.assert_close(
        prompt_scorer(encoder, words, ClassifySettings(backend="openprompt"))(ROWS, None),
        prompt_scorer(encoder, words, ClassifySettings())(ROWS, None),
    )


@needs_openprompt
def test_openprompt_imports_in_a_new_process_and_leaves_no_stand_in_behind():
    program = """
import sys
from importlib.util import find_spec
from ceil.train.open_prompt import import_openprompt
installed = find_spec("datasets") is not None
import_openprompt()
import transformers
assert not hasattr(transformers, "AdamW")
assert "transformers.generation_utils" not in sys.modules
assert (find_spec("datasets") is not None) == installed
assert transformers.utils.is_datasets_available() == installed
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_missing_package_names_the_make_target(encoder_for, monkeypatch):
    state = encoder_for()
    monkeypatch.setitem(sys.modules, "openprompt", None)
    import_openprompt.cache_clear()
    with pytest.raises(CeilError, match="make install-openprompt"):
        classify(state, CLASSES, label_words(state), ClassifySettings(backend="openprompt"), 0)


@pytest.mark.parametrize(
    ("key", "value"), [("head", "mlp"), ("loss", "vocabulary"), ("loss", "each_word")]
)
def test_what_openprompt_cannot_do_is_a_config_error(key, value):
    parse_settings({"classify": {key: value}})
    with pytest.raises(CeilError, match=rf"classify\.{key}: .*'native'"):
        parse_settings({"classify": {"backend": "openprompt", key: value}})
