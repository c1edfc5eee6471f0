"""The window: one folder a screen, and the widgets that they share."""
