"""Capturing anchors, following them to today's code, and telling whether that code changed."""

METHOD = "t1"
"""Names how hashes and fingerprints are computed. A change that alters either needs a new name."""
