"""Small random models and model-written texts, so that tests need no download."""

import itertools
import json
from pathlib import Path

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

#: What a crash can do to a file's bytes.
DAMAGES = {
    "cut off": lambda data: data[:-9],
    "zeroed": lambda data: bytes(len(data)),
    "its end zeroed": lambda data: data[: len(data) // 2].ljust(len(data), b"\0"),
}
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
TANH = "torch.nn.modules.activation.Tanh"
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
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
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


def write_json(path, content):
    """Adds to the file's keys, if it has some."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        json.dumps(json.loads(path.read_text()) | content if path.exists() else content)
    )


def add_modules(folder, pooling="mean_tokens", dense=(), body=None, whole=None):
    """Sentence-transformers' files, as its version 2 wrote them. Dense: (width, activation)s."""
    folder, width = Path(folder), 32
    kinds = ["Transformer", "Pooling", *["Dense"] * len(dense), "Normalize"]
    paths = [f"{index}_{kind}" * bool(index) for index, kind in enumerate(kinds)]
    modules = [
        {"idx": i, "name": str(i), "path": paths[i], "type": f"sentence_transformers.models.{kind}"}
        for i, kind in enumerate(kinds)
    ]
    write_json(folder / "modules.json", modules)
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": 32} | (body or {}))
    switches = {"pooling_mode_mean_tokens": False, f"pooling_mode_{pooling}": True}
    write_json(folder / "1_Pooling/config.json", {"word_embedding_dimension": width} | switches)
    if whole:
        write_json(folder / "config_sentence_transformers.json", whole)
    for path, (out, activation) in zip(paths[2:], dense, strict=False):
        config = {"in_features": width, "out_features": out, "bias": True}
        write_json(folder / path / "config.json", config | {"activation_function": activation})
        weights = {
            "linear.weight": torch.randn(out, width) / 6,
            "linear.bias": torch.randn(out) / 6,
        }
        save_file(weights, folder / path / "model.safetensors")
        width = out
    return str(folder)
