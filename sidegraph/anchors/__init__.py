"""Capturing anchors, following them to today's code, and telling whether that code changed."""

METHOD = "t1"
"""Names how hashes and fingerprints are computed. Any change to `tokens.py` or `sketch.py` that alters one needs a new name."""
