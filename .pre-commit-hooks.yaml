- id: okl-gate
  name: okl gate
  description: Stop a commit that adds a mistake which reviewers have already pointed out.
  entry: okl gate --pre-commit
  language: python
  stages: [pre-commit]
  require_serial: true
  always_run: true
  verbose: true # warnings pass, and would otherwise be hidden

- id: okl-gate-push
  name: okl gate
  description: Stop a push that adds a mistake which reviewers have already pointed out.
  entry: okl gate --pre-commit
  language: python
  stages: [pre-push]
  require_serial: true
  always_run: true
  verbose: true
