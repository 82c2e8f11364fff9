"""The `sidegraph` command."""

import gc

gc.set_threshold(100_000)  # A command is short, and collections that find nothing would take a tenth of it.
