"""Import the decisions that a team already has, and export ours."""
