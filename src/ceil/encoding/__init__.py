"""From texts to vectors: templates, the frozen encoder, and its tunable part."""
