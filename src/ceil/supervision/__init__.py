"""From clusters to a better encoder: filter, aggregate, verbalize, classify."""
