"""Rules over the code graph, and the one evaluator that judges them."""
