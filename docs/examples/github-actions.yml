# Copy to .github/workflows/speed.yml. It judges a pull request against its base.
name: speed
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest # or a runner with a card; then add --require-gpu to both commands
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, and the base as its first parent
      - name: Build both
        run: |
          git worktree add --detach ../base HEAD^
          make setup all
          make -C ../base -j"$(nproc)"
      - name: Gate
        run: |
          run='run bench/suites/ci.json --format json'
          build/gpubench gate --base "../base/build/gpubench $run" --new "build/gpubench $run" --output gate.md
      - name: Summary
        if: always() && hashFiles('gate.md') != ''
        run: cat gate.md >>"$GITHUB_STEP_SUMMARY"
