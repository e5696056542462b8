name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Both images have Rust, Chrome, Firefox and Python.
          - { os: ubuntu-latest, tools: ~/.cache/pbix-preflight, chromium: /usr/bin/google-chrome }
          - { os: windows-latest, tools: ~/AppData/Local/pbix-preflight }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: rustup update stable
      # It keeps the registry and target/, under a key made of the compiler and the lock files.
      - uses: Swatinem/rust-cache@v2
        with:
          cache-directories: ${{ matrix.tools }}
          cache-on-failure: true
      - run: npm test
        env:
          CHROMIUM: ${{ matrix.chromium }}
