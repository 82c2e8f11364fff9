"""The store's integrity, and everything that needs a person's attention."""
