# Copy to .github/workflows/preflight.yml, and set PROJECT. package.json lists pbix-preflight as a dependency.
name: Preflight
on: pull_request
permissions:
  contents: read
  security-events: write
env:
  PROJECT: sample/current
jobs:
  preflight:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, and the target branch as its first parent
          lfs: true
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm ci
      - name: Check what is new since the target branch
        run: |
          old="$RUNNER_TEMP/published"
          git worktree add --detach "$old" HEAD^1
          npx pbix-preflight diff "$old/$PROJECT" "$PROJECT" --format markdown >> "$GITHUB_STEP_SUMMARY"
          npx pbix-preflight check "$PROJECT" --baseline "$old/$PROJECT" --new-only --format sarif --output preflight.sarif
      - if: ${{ !cancelled() && hashFiles('preflight.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: preflight.sarif
