"""A whole pretrained model in torch, to tune or to propose words with."""

import shutil
from pathlib import Path

import torch

from ceil.encoding.embed import load_checkpoint, resolve, untunable
from ceil.encoding.folder import model_folder, read_json
from ceil.encoding.spec import EncodingSpec
from ceil.encoding.torch_models import load_masked_lm, load_tokenizer, quiet
from ceil.train.layer import Dropout, Layer, activation_named


class Pretrained:
    """A checkpoint as a torch module with a masked-LM head, in evaluation mode on the CPU."""

    def __init__(self, spec: EncodingSpec) -> None:
        self.spec, pipeline = resolve(spec)
        if not (checkpoint := load_checkpoint(self.spec, pipeline)):
            raise untunable(spec.model)
        self.vocabulary, self.max_length = checkpoint.vocabulary, checkpoint.max_length
        self._family, self._shape = checkpoint.family, checkpoint.shape
        self._head = self._family.head.split()[:2]
        self.masked_lm, missing = load_masked_lm(self.spec)
        #: Whether the checkpoint has a masked-LM head. If not, `masked_lm` has a random one.
        self.has_head = f"{self._head[0]}.weight" not in missing
        self.body = self.masked_lm.base_model.eval()

    def layers(self) -> list[Layer]:
        """The body's layers as ours, on the very same parameters and with its dropout rates."""
        config = self.body.config
        if config.model_type == "distilbert":
            dropout = Dropout(config.attention_dropout, 0, config.dropout)
        else:
            dropout = Dropout(
                config.attention_probs_dropout_prob, *[config.hidden_dropout_prob] * 2
            )
        return [
            Layer(map(own.get_submodule, self._family.parts.split()), self._shape, dropout).eval()
            for own in self.body.get_submodule(self._family.layers)
        ]

    def token_scores(self, states: torch.Tensor) -> torch.Tensor:
        """The masked-LM head on final states: tokens × width to tokens × vocabulary."""
        dense, norm = map(self.masked_lm.get_submodule, self._head)
        activation = activation_named(self._shape["activation"])
        return self.masked_lm.get_output_embeddings()(norm(activation(dense(states))))

    def save(self, folder: Path) -> None:
        """Write a model folder, with the head, the tokenizer and the makers' pipeline."""
        folder.mkdir(parents=True, exist_ok=True)
        with quiet():
            self.masked_lm.save_pretrained(folder)
            load_tokenizer(self.spec).save_pretrained(folder)
        source = model_folder(self.spec)
        names = ["modules.json", "sentence_bert_config.json", "config_sentence_transformers.json"]
        for module in list(read_json(source / "modules.json"))[1:]:
            names += [f"{module['path']}/{name}" for name in ("config.json", "model.safetensors")]
        for name in names:
            inside = (folder / name).resolve().is_relative_to(folder.resolve())
            if inside and (source / name).is_file():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / name, folder / name)
