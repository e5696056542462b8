name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    # The image has Rust, Chrome with its driver, Firefox and Python.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/cache@v4
        with:
          path: ~/.cache/pbix-preflight
          key: tools-${{ runner.os }}-${{ hashFiles('Cargo.lock') }}
          restore-keys: tools-${{ runner.os }}-
      - run: rustup update stable
      - run: CHROMIUM=$(command -v google-chrome) bash .ci/run
