"""Settings of continued masked-LM pretraining."""

from dataclasses import dataclass

from ceil.settings.stages import Count, Positive, Whole


@dataclass(frozen=True)
class PretrainSettings:
    #: Gradient steps on the dataset before anything else; 0 leaves the stage out.
    steps: Whole = 0
    #: Texts a step.
    batch_size: Count = 32
    #: Adam's highest rate. It rises over the first tenth of the steps, then falls towards 0.
    learning_rate: Positive = 5e-5
    #: Earlier steps that train the masked-LM head alone, where the checkpoint has none.
    head_steps: Whole = 200
    #: Adam's rate in those steps.
    head_learning_rate: Positive = 2e-3
