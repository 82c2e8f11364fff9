"""What source files say, read with tree-sitter: a pure function of file contents."""
