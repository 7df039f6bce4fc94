"""The codebook: its state, all that was said to it, and the steps that change it."""
