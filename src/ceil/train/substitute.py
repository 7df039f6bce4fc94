"""Contextual substitution, the views of SCCL's first recipe: a masked LM replaces some words."""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
import torch

from ceil.base.errors import CeilError
from ceil.base.runtime import track
from ceil.base.settings import PLAIN, ComputeSettings
from ceil.encoding.devices import pick_device, precision
from ceil.encoding.spec import EncodingSpec
from ceil.encoding.tokens import Vocabulary
from ceil.train.pretrained import Pretrained

#: A new word is drawn from this many of the likeliest.
_CANDIDATES = 100
_BATCH = 64
_MAX_LENGTH = 128


def substitute(
    texts: Sequence[str],
    augmenter: str,
    share: float,
    compute: ComputeSettings,
    random: np.random.Generator,
) -> list[str]:
    """The texts, with `share` of each one's words, and one at least, replaced by others."""
    model = Pretrained(EncodingSpec(augmenter, "main", PLAIN, _MAX_LENGTH, "all", 0))
    if not model.has_head:
        raise CeilError(
            f"The augmenter {augmenter} has no masked-LM head, so it cannot propose words. "
            "Choose one that has, such as google-bert/bert-base-uncased."
        )
    device, vocabulary = pick_device(compute), model.vocabulary
    model.masked_lm.to(device).eval()
    token_ids, spellings = _whole_words(vocabulary)
    candidates = torch.from_numpy(token_ids).to(device)
    folded = np.unique([word.casefold() for word in spellings], return_inverse=True)
    form_of = {form: index for index, form in enumerate(folded[0].tolist())}
    forms = torch.from_numpy(folded[1]).to(device)

    words = [text.split() for text in texts]
    for start in track(range(0, len(texts), _BATCH), "Substituting words"):
        batch = words[start : start + _BATCH]
        masked = [_masked(own, vocabulary, model.max_length, share, random) for own in batch]
        places = [(own, at) for own, (_, ats) in zip(batch, masked, strict=True) for at in ats]
        pad = vocabulary.special["pad"]
        rows = [torch.tensor(ids) for ids, _ in masked]
        ids = torch.nn.utils.rnn.pad_sequence(rows, True, pad).to(device)
        with torch.inference_mode(), precision(device, compute):
            states = model.body(input_ids=ids, attention_mask=(ids != pad).long())[0]
            scores = model.token_scores(states[ids == vocabulary.special["mask"]])[:, candidates]
        old = torch.tensor([form_of.get(own[at].casefold(), -1) for own, at in places])
        scores = scores.float().masked_fill(forms == old.to(device)[:, None], -torch.inf)
        best, indices = (part.cpu().numpy() for part in scores.topk(min(_CANDIDATES, len(forms))))
        drawn = (best + random.gumbel(size=best.shape)).argmax(axis=1)
        for (own, at), choices, choice in zip(places, indices, drawn, strict=True):
            own[at] = spellings[choices[choice]]
    return [" ".join(own) for own in words]


def _whole_words(vocabulary: Vocabulary) -> tuple[np.ndarray, list[str]]:
    """The tokens that spell a word alone, and those words."""
    tokenizer = vocabulary.tokenizer
    decoded = tokenizer.decode_batch([[i] for i in range(tokenizer.get_vocab_size())])
    spellings = [word.strip() for word in decoded]
    again = vocabulary.ids([f" {word}" for word in spellings])
    whole = [i for i, word in enumerate(spellings) if word.isalpha() and again[i] == [i]]
    return np.array(whole), [spellings[i] for i in whole]


def _masked(
    words: list[str], vocabulary: Vocabulary, length: int, share: float, random: np.random.Generator
) -> tuple[list[int], list[int]]:
    """The ids of the words that fit, with a mask for each chosen word; and those words' places."""
    special = vocabulary.special
    pieces = [ids or [special["unk"]] for ids in vocabulary.ids([f" {word}" for word in words])]
    fitting = sum(end <= length - 2 for end in accumulate(map(len, pieces)))
    chosen = sorted(random.permutation(fitting)[: max(1, round(share * fitting))].tolist())
    for place in chosen:
        pieces[place] = [special["mask"]]
    return [special["cls"], *chain.from_iterable(pieces[:fitting]), special["sep"]], chosen
