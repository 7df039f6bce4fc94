"""From texts to vectors, without torch. Start at `embed.py`.

`pipeline` finds a model's files and reads how its makers pool its token states, `tokens` and
`checkpoint` read its tokenizer and weights, and `onnx_layers` runs them.
"""

import os

# Or importing ONNX Runtime starts a thread that reports to its makers, and aborts forked processes.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
