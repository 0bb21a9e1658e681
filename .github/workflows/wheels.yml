# Builds and tests each wheel on its own system, and compares what they compute. Publishes nothing.
name: Wheels

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-2022, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install Clang for MinGW
        if: runner.os == 'Windows'
        id: msys2
        uses: msys2/setup-msys2@v2
        with:
          msystem: CLANG64
          install: mingw-w64-clang-x86_64-clang
      - name: Choose that compiler
        if: runner.os == 'Windows'
        shell: bash
        env:
          MSYS2: ${{ steps.msys2.outputs.msys2-location }}
        run: echo "CC=${MSYS2//\\//}/clang64/bin/clang.exe" >>"$GITHUB_ENV"
      - run: python -m pip install cibuildwheel==4.4.0
      - run: python -m cibuildwheel --output-dir build/dist
      - name: Write models with the wheel
        shell: bash
        run: |
          python -m pip install --only-binary :all: --no-index --no-deps --find-links build/dist kithnn
          python -m pip install -r tests/requirements.txt
          python tests/systems/write_models.py build/models
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: build/dist/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: models-${{ matrix.os }}
          path: build/models

  same-bytes:
    needs: wheel
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: models-*
      - run: for folder in models-*; do diff --recursive --brief models-ubuntu-24.04 "$folder"; done
