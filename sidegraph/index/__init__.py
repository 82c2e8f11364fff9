"""SQLite tables derived from the store and the work tree. They can always be deleted."""
