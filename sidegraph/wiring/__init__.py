"""Connect a repository to git's hooks and to agent hosts, and disconnect it again."""
