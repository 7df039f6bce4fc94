"""The six rows of Table 3 that use no transformer."""
