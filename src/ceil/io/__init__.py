"""Users' files as Arrow tables, and the texts in them."""
