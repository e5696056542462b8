name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  cli:
    strategy:
      matrix:
        include:
          - { os: windows-latest, target: x86_64-pc-windows-msvc, exe: .exe }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      # One file that needs no runtime installed, and so no admin rights.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup target add ${{ matrix.target }}
      - run: cargo build --release --locked --bin pbix-preflight --target ${{ matrix.target }}
      - run: |
          mkdir out
          cp target/${{ matrix.target }}/release/pbix-preflight${{ matrix.exe }} out/pbix-preflight-${{ matrix.target }}${{ matrix.exe }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: out
  web:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup update stable
      - run: mkdir out && npm pack --pack-destination out && cp pkg/index.html out/pbix-preflight.html
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: out
  release:
    needs: [cli, web]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- pbix-preflight* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
