name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  linux:
    # Ubuntu's Chromium is a snap, so the suite runs on Debian. Its tests of full disks and of real
    # agents need namespaces of their own.
    runs-on: ubuntu-latest
    container:
      image: node:${{ matrix.node }}-bookworm
      options: --init --privileged
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
      - name: The oldest and the newest git, Wine and PowerShell
        if: matrix.node == 20
        run: |
          npm run test:gits
          apt-get install -y -qq --no-install-recommends wine wine64
          npm run test:systems

  other-systems:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - if: runner.os == 'macOS'
        run: brew install redis tinyproxy
      - run: npm ci --no-audit --no-fund
      - name: The demo shows its warning
        run: |
          node dist/start.cjs | tee "$RUNNER_TEMP/demo.txt"
          grep -q CONFLICT "$RUNNER_TEMP/demo.txt"
      # A suite that needs a program which is not there says so and skips.
      - run: npm test
      - run: npm run test:all
