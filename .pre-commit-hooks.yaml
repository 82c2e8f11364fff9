- id: sidegraph-check
  name: sidegraph check
  description: Stop a commit that breaks a mandatory rule, and list the records that it touches.
  entry: sidegraph check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
- id: sidegraph-verify
  name: sidegraph verify
  description: Stop a commit while a file in the store is damaged.
  entry: sidegraph verify
  language: python
  pass_filenames: false
  files: ^\.sidegraph/
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
