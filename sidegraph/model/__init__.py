"""Values and the status fold. Nothing here does I/O."""
