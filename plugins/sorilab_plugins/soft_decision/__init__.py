"""Noise removal by global soft decision, with a Gaussian model's or an SVM's speech probability."""
