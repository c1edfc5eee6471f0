"""Training: the plugin contract, datasets, jobs and measures."""
