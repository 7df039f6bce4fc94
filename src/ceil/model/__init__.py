"""A fitted model: what it keeps of a run, how it places new texts, and its folder."""
