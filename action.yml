name: okl gate
description: Fail a pull request that adds a mistake which reviewers have already pointed out.
branding:
  icon: shield
  color: green

inputs:
  url:
    description: The okl server's address. Leave it out to use the committed rulebook.
    default: ""
  token:
    description: A token with the reader role for this repository. With none, as on a fork, the rulebook is used.
    default: ""
  range:
    description: The commits to check, as BASE..TIP. By default, those of the pull request, merge group or push.
    default: ""
  sarif:
    description: Also write the report to this file, for github/codeql-action/upload-sarif.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    # The gate needs none of the server's libraries. -I keeps the checkout's own modules off the path.
    - name: Install okl
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # In a container the tool cache is mounted elsewhere, so this Python cannot find libpython by itself.
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/okl"
        "$RUNNER_TEMP/okl/bin/pip" install --quiet "$GITHUB_ACTION_PATH" \
          --no-deps ast-grep-py google-re2 msgspec numpy pathspec tomlkit

    - name: Check
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        OKL_URL: ${{ inputs.url }}
        OKL_TOKEN: ${{ inputs.token }}
        OKL_REPO: ${{ github.repository }}
        RANGE: ${{ inputs.range }}
        SARIF: ${{ inputs.sarif }}
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        TIP: ${{ github.event.pull_request.head.sha || github.sha }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          echo "::error title=okl could not check::The checkout is shallow. Give actions/checkout fetch-depth: 0."
          exit 2
        fi
        # A new or rewritten branch has no earlier commit here.
        git cat-file -e "$BASE^{commit}" 2>/dev/null || BASE="origin/$DEFAULT_BRANCH"
        RANGE="${RANGE:-$BASE..$TIP}"
        if [ -n "$SARIF" ]; then
          "$RUNNER_TEMP/okl/bin/okl" gate --format sarif -- "$RANGE" > "$SARIF" || true
        fi
        "$RUNNER_TEMP/okl/bin/okl" gate --format github -- "$RANGE"
