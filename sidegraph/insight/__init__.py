"""Domains, maps, usage and hypotheses mined from history. A hypothesis is never served as memory."""
