name: core

# What is too slow for `validate`: routing, the whole formal suite, and each mutant from the first gate.
on:
  pull_request:
    paths:
      - cores/**
      - harness/tecpatl/cpu/**
      - harness/tecpatl/tools/pins/**
      - harness/tests/cpu/**
      - .github/workflows/core.yml
  schedule:
    - cron: "29 4 * * 0"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: core-${{ github.ref }}
  cancel-in-progress: true

jobs:
  full:
    name: Every gate, on every core and mutant
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: make test-cores
