# Copy this to .github/workflows/bigolens.yml, and fill in BIGOLENS_SOURCE.
name: Big-O Lens

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  # Only the upload needs these two.
  actions: read
  security-events: write

env:
  # The URL of Big-O Lens's repository, and a tag or commit.
  BIGOLENS_SOURCE: git+https://HOST/OWNER/REPOSITORY@REVISION

jobs:
  bigolens:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # A pull request is checked out as a merge, whose first parent is the base.
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install "$BIGOLENS_SOURCE"

      - name: Fail on what the pull request makes worse
        if: github.event_name == 'pull_request'
        run: bigolens check . --base HEAD^ --format github

      # Leave these two out if the repository has no code scanning.
      - name: List every finding
        if: ${{ !cancelled() }}
        continue-on-error: true # Findings give exit status 1.
        run: bigolens check . --format sarif --output bigolens.sarif
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: bigolens.sarif
          category: bigolens
