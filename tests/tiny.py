"""Small random models and model-written texts, so that tests need no download."""

import itertools

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

SUBJECTS = {
    "billing": ["invoice refund charge payment", "wrong|late|double|missing|unpaid"],
    "delivery": ["parcel courier tracking shipment", "lost|delayed|damaged|stuck|early"],
    "login": ["password account username login", "locked|expired|reset|blocked|forgotten"],
}
#: Sixty texts in three classes of twenty, sorted by class.
LABELS, TEXTS = map(
    list,
    zip(
        *(
            (label, f"my {' '.join(nouns)} is {state}" + " today" * (len(state) % 2))
            for label, (subject, states) in SUBJECTS.items()
            for nouns in itertools.combinations(subject.split(), 3)
            for state in states.split("|")
        ),
        strict=True,
    ),
)
SPECIAL = {"cls": "[CLS]", "pad": "[PAD]", "sep": "[SEP]", "unk": "[UNK]", "mask": "[MASK]"}
FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta", "mpnet")


def save_model(folder, family="bert", *, head=True, seed=0):
    words = sorted({word for text in TEXTS for word in text.split()} - {"shipment"})
    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    pieces = [*SPECIAL.values(), *words, "ship", "##ment", "about", "mask", *".[]:"]
    pieces += ["although", "themselves", "neighborhood", "throughout"]
    pieces += [*letters, *(f"##{letter}" for letter in letters)]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    special = {f"{role}_token": token for role, token in SPECIAL.items()}
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(
        folder
    )

    inner = {"hidden_dim" if family == "distilbert" else "intermediate_size": 64}
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=4,
        max_position_embeddings=34,
        pad_token_id=1,
        **inner,
    )
    torch.manual_seed(seed)
    model = (transformers.AutoModelForMaskedLM if head else transformers.AutoModel).from_config(
        config
    )
    with torch.no_grad():
        # Fresh biases are zero and fresh attention is flat, which would hide mistakes in either.
        for name, parameter in model.named_parameters():
            parameter += 0.08 * torch.randn_like(parameter) * (5 if "word_emb" in name else 1)
    model.save_pretrained(folder)
    return str(folder)
