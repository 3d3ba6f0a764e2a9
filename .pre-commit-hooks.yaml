- id: check-decisions
  name: check decisions
  description: Report confirmed items without documents, broken links, duplicate numbers, supersession cycles and unreadable records.
  entry: bin/parley check-decisions
  language: script
  # Deleting or renaming any file can break a record's link, so the whole log is checked each time.
  always_run: true
  pass_filenames: false
- id: check-changes
  name: Check changes against recorded decisions
  description: Fails when a staged line holds text that a decision in force forbids.
  entry: parley check-changes --staged
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
