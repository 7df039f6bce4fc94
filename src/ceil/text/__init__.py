"""Texts before they are encoded: the corpus, its words and its language."""
