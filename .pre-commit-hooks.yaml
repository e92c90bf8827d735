- id: okl-gate
  name: okl gate
  description: Stop a commit that adds a mistake which reviewers have already pointed out.
  entry: okl gate --pre-commit
  language: python
  stages: [pre-commit]
  require_serial: true
  always_run: true
  verbose: true # warnings pass, and would otherwise be hidden
  # pre-commit hands these to pip. The gate needs none of the server's libraries, and these need no others.
  additional_dependencies: &gate [--no-deps, ast-grep-py, google-re2, msgspec, numpy, pathspec, tomlkit]

- id: okl-gate-push
  name: okl gate
  description: Stop a push that adds a mistake which reviewers have already pointed out.
  entry: okl gate --pre-commit
  language: python
  stages: [pre-push]
  require_serial: true
  always_run: true
  verbose: true
  additional_dependencies: *gate
