"""One module or package for each language. Those that start with an underscore hold what several share."""
