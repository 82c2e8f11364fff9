"""Select, rank and render records. It works on plain index rows, so that the host hook can load it."""
