"""What the workflow needs of the library: its config, its paths and its jobs."""
