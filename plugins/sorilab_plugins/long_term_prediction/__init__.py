"""Long-term prediction of the LPC residual, and a speech coder that is built on it."""
