name: tournament

on:
  workflow_dispatch:
    inputs:
      core:
        description: The core's name. A new one is forked; one that has a branch goes on.
        required: true
      model:
        description: The model that proposes, such as anthropic/claude-sonnet-4-6.
        required: true
      rounds:
        description: How many more rounds to play, as far as five hours allow.
        default: "5"
      slots:
        description: Proposals in each round.
        default: "3"
      budget_usd:
        description: The most to spend, in US dollars.
        default: "5"
      prices:
        description: For a model with no listed price, MODEL=IN,OUT in dollars per million tokens.
      base:
        description: What a new core is forked from. Empty takes baseline.
      lut:
        description: The goal for LUT4. Empty keeps that of core.yaml.
      coremark:
        description: The goal for fitness. Empty keeps that of core.yaml.
      block_ram:
        description: The most block RAMs, or none for no bound. Empty keeps that of core.yaml.
      dsp:
        description: The most DSPs, or none for no bound. Empty keeps that of core.yaml.
      solver_seconds:
        description: The CPU time that one formal check may take. Empty takes 900.

permissions: {}

# Different cores evolve side by side.
concurrency: tournament-${{ inputs.core }}

# `tecpatl` reads these itself, so no input is ever part of a script.
env:
  CORE: ${{ inputs.core }}
  TECPATL_MODEL: ${{ inputs.model }}
  TECPATL_PRICES: ${{ vars.TECPATL_PRICES }} ${{ inputs.prices }}
  TECPATL_CORE_ROUNDS: ${{ inputs.rounds }}
  TECPATL_CORE_SLOTS: ${{ inputs.slots }}
  TECPATL_CORE_BUDGET_USD: ${{ inputs.budget_usd }}
  TECPATL_CORE_BASE: ${{ inputs.base }}
  TECPATL_CORE_LUT: ${{ inputs.lut }}
  TECPATL_CORE_COREMARK: ${{ inputs.coremark }}
  TECPATL_CORE_BLOCK_RAM: ${{ inputs.block_ram }}
  TECPATL_CORE_DSP: ${{ inputs.dsp }}
  TECPATL_CORE_SOLVER_SECONDS: ${{ inputs.solver_seconds }}

jobs:
  # The only job that runs what a model wrote. Its token cannot write.
  evolve:
    name: Evolve
    runs-on: ubuntu-24.04
    timeout-minutes: 355
    environment: harvest
    permissions:
      contents: read
    outputs:
      has_news: ${{ steps.bundle.outputs.has_news }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # Every branch, so that the core's own goes on.
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Play the rounds
        # Shorter than the job's, so that the finished rounds are kept whatever happens.
        timeout-minutes: 340
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          DEEPSEEK_API_KEY: ${{ secrets.DEEPSEEK_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
        run: exec tecpatl core loop --deadline 5h --summary "$GITHUB_STEP_SUMMARY" -- "$CORE"
      - name: Set the new rounds aside
        id: bundle
        if: always()
        run: |
          mkdir outbox
          if [ -n "$(git rev-list "HEAD..refs/heads/core-$CORE" -- 2> /dev/null)" ]; then
            git bundle create outbox/core.bundle "HEAD..refs/heads/core-$CORE"
            echo has_news=true >> "$GITHUB_OUTPUT"
          fi
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: always()
        with:
          name: rounds
          path: outbox
          overwrite: true
          if-no-files-found: ignore

  offer:
    name: Offer
    needs: evolve
    if: always() && needs.evolve.outputs.has_news == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write # to push the core's branch
      pull-requests: write # to open its pull request
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: rounds
          path: ${{ runner.temp }}/rounds
          merge-multiple: true
      - name: Push the branch, and open its pull request
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          git fetch "$RUNNER_TEMP/rounds/core.bundle" "refs/heads/core-$CORE:refs/heads/core-$CORE"
          tecpatl core offer -- "$CORE" | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash
