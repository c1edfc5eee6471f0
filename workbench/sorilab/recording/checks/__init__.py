"""The checks of a take, in one pass over its samples and in flat memory."""
