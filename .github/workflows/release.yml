name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup update stable
      - run: pip install "maturin[zig]"
      - name: Build a wheel for any Linux with glibc 2.28
        if: runner.os == 'Linux'
        run: maturin build --release --locked --zig --compatibility manylinux_2_28 --out dist
      - name: Build a wheel
        if: runner.os != 'Linux'
        run: maturin build --release --locked --out dist
      - name: Try the wheel
        run: |
          pip install dist/*.whl
          python scripts/platforms/serves.py damier
      - name: Build the command
        run: |
          cargo build --release --locked
          tar -czf dist/damier-${{ matrix.target }}.tar.gz LICENSE-APACHE LICENSE-MIT -C target/release damier${{ matrix.suffix }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
