"""A project's recordings and subjects: bringing them in, listing them and taking them out."""
