- id: check-changes
  name: Check changes against recorded decisions
  description: Fails when a staged line holds text that a decision in force forbids.
  entry: parley check-changes --staged
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
