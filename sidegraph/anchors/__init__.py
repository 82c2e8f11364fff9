"""Capture a place in the code, and find it again from HEAD's history and the work tree."""
