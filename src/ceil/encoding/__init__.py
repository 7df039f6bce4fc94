"""From texts to vectors: templates, the frozen encoder, and its tunable part."""

import os

# Or importing ONNX Runtime starts a thread that reports to its makers, and aborts forked processes.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
