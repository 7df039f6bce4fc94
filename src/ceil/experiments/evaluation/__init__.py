"""Scores against true labels. Nothing else in the library sees them."""
