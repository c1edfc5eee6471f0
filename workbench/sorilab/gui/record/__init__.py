"""The Record screen and the subject's window."""
