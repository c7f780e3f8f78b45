# Copy to .github/workflows/. Four runners each make a quarter of the search, and
# the last job gives the verdict that one machine would have given.
name: fencesim
on: [push, pull_request]
permissions:
  contents: read
env:
  SIMRUN: github.com/fencesim/fencesim/cmd/simrun@latest # pin a version, so that all jobs agree
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        index: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go install "$SIMRUN"
      - name: Search
        env:
          INDEX: ${{ matrix.index }}
          COUNT: ${{ strategy.job-total }}
        # A shard's own verdict (1 or 3) is not final, so only an error fails this step.
        run: |
          simrun gate --seed "$GITHUB_SHA" --runs 1000000 --shard "$INDEX/$COUNT" --json >"shard-$INDEX.json" ||
            case $? in 1 | 3) ;; *) exit 1 ;; esac
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.index }}
          path: shard-${{ matrix.index }}.json
  merge:
    needs: shard
    # A skipped job would count as passed. Without all of its shards, merge fails.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go install "$SIMRUN"
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: simrun merge shards
      - if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: fencesim-failures
          path: fencesim-failures
