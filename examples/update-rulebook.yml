# Keeps .okl/rulebook.toml current with no server. Copy it to .github/workflows/, and set the variable
# OKL_PACKAGE to what pip should install, such as "okl[llm] @ git+https://github.com/OWNER/okl@TAG".
# Each run starts with an empty store, and goes on from the committed rulebook.
name: Update the rulebook

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

concurrency: okl-rulebook

permissions: {}

jobs:
  # This job sees strangers' comments, so its token cannot write.
  learn:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # detectors are tried on the history
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install okl
        env:
          OKL_PACKAGE: ${{ vars.OKL_PACKAGE }}
        run: pip install --quiet "${OKL_PACKAGE:?Set the repository variable OKL_PACKAGE}"
      - name: Learn
        env:
          # A maintainer's read-only token. GitHub gives the job's own no user, so okl cannot connect with it.
          GITHUB_TOKEN: ${{ secrets.OKL_GITHUB_TOKEN }}
          OKL_HOME: ${{ runner.temp }}/okl
          OKL_REPO: ${{ github.repository }}
          OKL_LLM_API_KEY: ${{ secrets.OKL_LLM_API_KEY }}
          OKL_LLM_MODEL: ${{ vars.OKL_LLM_MODEL }}
        run: okl learn --yes --with anthropic --export
      - uses: actions/upload-artifact@v4
        with:
          name: rulebook
          path: .okl/rulebook.*
          include-hidden-files: true
          retention-days: 1

  propose:
    needs: learn
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v4
        with:
          name: rulebook
          path: .okl
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
          BRANCH: okl/rulebook
        run: |
          if [ -z "$(git status --porcelain -- .okl/rulebook.toml)" ]; then
            echo "No rule has changed."
            exit 0
          fi
          open=$(gh pr list --head "$BRANCH" --json isCrossRepository --jq 'map(select(.isCrossRepository | not)) | length')
          if [ "$open" != 0 ] && git log --format=%an "HEAD..origin/$BRANCH" | grep -qvx okl; then
            echo "::notice::Someone has edited the open pull request, so it is left as it is."
            exit 0
          fi
          git switch -C "$BRANCH"
          git add .okl/rulebook.toml .okl/rulebook.lock
          git -c user.name=okl -c user.email=okl@users.noreply.github.com commit -m "Update the rulebook"
          git push --force origin "$BRANCH"
          if [ "$open" = 0 ]; then
            gh pr create --head "$BRANCH" --title "Update the rulebook" \
              --body "What recent reviews have established. Reword or delete any rule here, and okl keeps your edit."
          fi
