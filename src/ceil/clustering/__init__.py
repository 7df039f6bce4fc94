"""The clusterers, behind one interface."""
