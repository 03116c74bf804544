name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest, windows-11-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: actions/setup-python@v5
        with:
          python-version: '3.11'
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run check:training
        if: matrix.os == 'ubuntu-latest'
      - run: npm test
        env:
          FOREDRAFT_SKIP_TRAINING: ${{ matrix.os == 'windows-11-arm' && '1' || '' }} # PyPI has no PyTorch for it
      - name: Infill with Qwen2.5-Coder-0.5B, in both templates
        run: npm test -- test/engine/qwen.test.ts
        env:
          FOREDRAFT_TEST_QWEN: '1'
      - name: Accept a suggestion in desktop VS Code
        run: ${{ runner.os == 'Linux' && 'xvfb-run -a' || '' }} npm run test:desktop
      - run: npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: vsix-${{ matrix.os }}
          path: '*.vsix'
