"""Short-text clustering that learns from its own clusters."""
