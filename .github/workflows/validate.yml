name: validate

# A pull request's code runs here with no secret and a token that cannot write, so forks are safe.
on:
  pull_request:
  schedule:
    - cron: "43 2 * * 0"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: validate-${{ github.ref }}
  cancel-in-progress: true

jobs:
  harness:
    name: Harness (${{ matrix.stage }})
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        stage: [lint, test, thorough, dataset, packaging, local-model, trainers, browser, timing, workflows, cpu]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Let act run in a network namespace of its own
        if: matrix.stage == 'workflows'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run "$STAGE"
        env:
          STAGE: ${{ matrix.stage }}

  tasks:
    name: Tasks (${{ matrix.shard }})
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1/4, 2/4, 3/4, 4/4]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # A pull request is checked out as a merge, whose first parent is its base.
          fetch-depth: 2
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Validate the tasks that changed, or all of them outside a pull request
        env:
          SHARD: ${{ matrix.shard }}
          BASE: ${{ github.event_name == 'pull_request' && 'HEAD^' || '' }}
        run: pytest tasks -n auto --shard "$SHARD" --changed-since "$BASE" --summary "$GITHUB_STEP_SUMMARY"

  macos:
    name: macOS, with Homebrew's tools
    runs-on: macos-15
    timeout-minutes: 30
    # Its tools are not the pinned ones, so it informs and does not block.
    continue-on-error: true
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: brew install icarus-verilog yosys verilator
      - uses: ./.github/actions/setup
      - run: make test
