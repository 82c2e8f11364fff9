# Which of an agent's drafts are accepted without review.
# manual | auto-low-risk | auto-all
ratify_policy: auto-low-risk

# Deny an agent's first edit of code that has a constraint or gotcha which it has not seen.
# true | false
edit_guard: true
