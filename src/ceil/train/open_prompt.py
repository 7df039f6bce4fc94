"""Imports OpenPrompt 1.0.1, which was written for transformers 4, and leaves no patch behind."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ceil.base.errors import CeilError
from ceil.train.layer import Head
from ceil.train.tunable import Noise, TunableEncoder
from ceil.train.verbalize import LabelWord


class OpenPromptScorer:
    """From rows to their class scores (rows × classes), at any tuning depth."""

    def __init__(self, encoder: TunableEncoder, words: Sequence[LabelWord], reads: str) -> None:
        openprompt = import_openprompt()
        places: list[list[str]] = [[] for _ in {word.cluster for word in words}]
        for place, word in enumerate(words):
            places[word.cluster].append(str(place))
        verbalizer = openprompt.prompts.ManualVerbalizer(
            SimpleNamespace(encode=lambda place, **_: list(words[int(place)].token_ids)),
            num_classes=len(places),
            label_words=places,
            prefix="",
            multi_token_handler="mean",
            # It would shift all of a text's scores alike, which cross-entropy ignores.
            post_log_softmax=False,
        )
        self.device = encoder.device
        self.model = openprompt.PromptForClassification(
            _MaskedLM(encoder, reads), openprompt.Template(tokenizer=None), verbalizer
        ).to(self.device)

    def __call__(self, rows: np.ndarray, noise: Noise | None) -> Tensor:
        at_mask = torch.ones(len(rows), 1, device=self.device)
        return self.model({"rows": rows, "noise": noise, "loss_ids": at_mask})


class _MaskedLM(nn.Module):
    """The encoder and its head as a masked LM whose output has one position: the mask."""

    def __init__(self, encoder: TunableEncoder, reads: str) -> None:
        super().__init__()
        self.encoder, self.head = encoder, Head(encoder.encodings, encoder.device)
        self.words, self.reads = self.head.words.float(), reads

    def forward(self, rows: np.ndarray, noise: Noise | None, **_: object) -> SimpleNamespace:
        states = self.head.transform(self.encoder.word_states(rows, noise, self.reads))
        return SimpleNamespace(
            logits=functional.linear(states, self.words, self.head.bias)[:, None]
        )


#: Packages that only OpenPrompt's data loaders, trainers and metrics use, and their names there.
_UNUSED = {
    "datasets": ("load_dataset", "load_from_disk"),
    "dill": (),
    "rouge": ("Rouge",),
    "tensorboardX": ("SummaryWriter",),
}


@cache
def import_openprompt() -> ModuleType:
    """The `openprompt` package, with `openprompt.prompts` loaded."""
    if absent := [name for name in ("openprompt", "yacs") if find_spec(name) is None]:
        raise CeilError(
            f"classify.backend is 'openprompt', but the package {absent[0]} is not installed. "
            "Run `make install-openprompt`, or set classify.backend to 'native'."
        )
    # The first import replaces `sys.modules["transformers"]`, and would drop an earlier alias.
    import_module("transformers.processing_utils")
    from torch.optim import AdamW
    from transformers.generation import GenerationMixin

    modules = {name: dict.fromkeys(names) for name, names in _UNUSED.items() if not find_spec(name)}
    modules["transformers.generation_utils"] = {"GenerationMixin": GenerationMixin}
    modules["transformers.data.processors.utils"] = dict.fromkeys(("InputExample", "InputFeatures"))
    attributes: dict[str, dict[str, Any]] = {
        "transformers": {"AdamW": AdamW},
        "transformers.tokenization_utils": {"SPECIAL_TOKENS_MAP_FILE": "special_tokens_map.json"},
    }
    with ExitStack() as stack:
        for name, members in attributes.items():
            vars(module := import_module(name)).update(members)
            for member in members:
                stack.callback(delattr, module, member)
        for name, members in modules.items():
            stack.enter_context(_stand_in(name, members))
        import_module("openprompt.prompts")
    return import_module("openprompt")


@contextmanager
def _stand_in(name: str, members: dict[str, Any]) -> Iterator[None]:
    """A module that has only `members`, for the length of the block."""
    sys.modules[name] = module_from_spec(ModuleSpec(name, None))
    vars(sys.modules[name]).update(members)
    try:
        yield
    finally:
        del sys.modules[name]
