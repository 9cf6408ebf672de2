name: harvest

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
    inputs:
      models:
        description: Models, separated by commas. Empty takes those of .github/harvest-plan.yml.
      tasks:
        description: Tasks, separated by commas. Empty takes the plan's.
      generate:
        description: Instead of those, how many fresh tasks to generate.
      generate_seed:
        description: The seed of the fresh tasks, which is any text. Their prompts are published in the traces.
      generate_levels:
        description: Their levels, from 1 to 4, separated by commas. Empty takes all.
      spec_levels:
        description: Spec levels, such as full,terse. Empty takes the plan's.
      samples:
        description: Runs of each combination. Empty takes the plan's.
      budget_usd:
        description: The most to spend, in US dollars, over all the shards. Empty takes the plan's.
      prices:
        description: For a model with no listed price, MODEL=IN,OUT in dollars per million tokens. Separate several by spaces.
      escalate:
        description: A stronger model, to hand each stuck design to.
      from_mutants:
        description: Start from each task's known wrong designs.
        type: boolean
      shards:
        description: How many runners share the work.
        default: "4"
      sweep_id:
        description: The id of an earlier harvest to resume. Give the same inputs again.

permissions: {}

# Harvests run side by side, unless they are the same sweep.
concurrency: ${{ inputs.sweep_id || format('harvest-{0}', github.run_id) }}

# `tecpatl` reads these itself, so no input is ever part of a script.
env:
  TECPATL_SWEEP_PLAN: .github/harvest-plan.yml
  TECPATL_SWEEP_ID: ${{ inputs.sweep_id || format('harvest-{0}', github.run_id) }}
  TECPATL_SWEEP_MODELS: ${{ inputs.models }}
  TECPATL_SWEEP_TASKS: ${{ inputs.tasks }}
  TECPATL_SWEEP_GENERATE: ${{ inputs.generate }}
  TECPATL_SWEEP_GENERATE_SEED: ${{ inputs.generate_seed }}
  TECPATL_SWEEP_GENERATE_LEVELS: ${{ inputs.generate_levels }}
  TECPATL_SWEEP_SPEC_LEVELS: ${{ inputs.spec_levels }}
  TECPATL_SWEEP_SAMPLES: ${{ inputs.samples }}
  TECPATL_SWEEP_BUDGET_USD: ${{ inputs.budget_usd }}
  TECPATL_SWEEP_ESCALATE: ${{ inputs.escalate }}
  TECPATL_SWEEP_FROM_MUTANTS: ${{ format('{0}', inputs.from_mutants) == 'true' && 'true' || '' }}
  TECPATL_SWEEP_REQUIRE_KEYS: ${{ inputs.models && 'true' || '' }}
  TECPATL_PRICES: ${{ vars.TECPATL_PRICES }} ${{ inputs.prices }}
  SHARDS: ${{ inputs.shards || '4' }}

jobs:
  plan:
    name: Plan
    # A schedule spends money and runners' minutes unasked, so the owner must switch it on.
    if: github.event_name != 'schedule' || vars.WEEKLY_HARVEST == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    environment: harvest
    permissions:
      contents: read
    outputs:
      shards: ${{ steps.matrix.outputs.shards }}
      local_models: ${{ steps.check.outputs.local_models }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.ref }}
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Check the models, their secrets and the budget
        id: check
        env:
          # Planning learns only whether each secret is set. Keep this list like the one below.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY != '' && 'set' || '' }}
          CUSTOM_API_KEY: ${{ secrets.CUSTOM_API_KEY != '' && 'set' || '' }}
          DEEPSEEK_API_KEY: ${{ secrets.DEEPSEEK_API_KEY != '' && 'set' || '' }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY != '' && 'set' || '' }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY != '' && 'set' || '' }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY != '' && 'set' || '' }}
        run: |
          tecpatl sweep --dry-run --summary "$GITHUB_STEP_SUMMARY"
          tecpatl sweep --dry-run --shard "1/$SHARDS" --json > "$RUNNER_TEMP/plan.json"
          if [ -n "$TECPATL_SWEEP_ESCALATE" ]; then
            tecpatl sweep --dry-run --require-keys --model "$TECPATL_SWEEP_ESCALATE" > /dev/null
          fi
          jq -r '[.forecasts[].model | select(startswith("local/"))] | "local_models=" + join(" ")' \
            "$RUNNER_TEMP/plan.json" >> "$GITHUB_OUTPUT"
      - name: Fetch each local model once, for all the shards
        if: steps.check.outputs.local_models != ''
        uses: ./.github/actions/local-models
        with:
          models: ${{ steps.check.outputs.local_models }}
          lookup-only: "true"
      - name: Number the shards
        id: matrix
        run: echo "shards=[$(seq -s, "$SHARDS")]" >> "$GITHUB_OUTPUT"

  # The only job that runs what a model wrote. Its token cannot write.
  sweep:
    name: Shard ${{ matrix.shard }}
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 355
    environment: harvest
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        # act reads this even where planning, and so this job, is skipped.
        shard: ${{ fromJSON(needs.plan.result == 'success' && needs.plan.outputs.shards || '[1]') }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # The branch as it is now, so that a re-run resumes from what the first try committed.
          ref: ${{ github.ref }}
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: ./.github/actions/local-models
        if: needs.plan.outputs.local_models != ''
        with:
          models: ${{ needs.plan.outputs.local_models }}
      - name: Sweep
        # Shorter than the job's, so that the next steps still run.
        timeout-minutes: 330
        env:
          SHARD: ${{ matrix.shard }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CUSTOM_API_KEY: ${{ secrets.CUSTOM_API_KEY }}
          DEEPSEEK_API_KEY: ${{ secrets.DEEPSEEK_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
        # With exec, a cancellation's signal reaches the sweep and not only its shell.
        run: exec tecpatl sweep --shard "$SHARD/$SHARDS" --deadline 5h --summary "$GITHUB_STEP_SUMMARY"
      - name: Set the new traces aside
        if: always()
        run: |
          mkdir outbox
          git ls-files -z --others --modified traces | xargs -0r cp --parents -t outbox
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: always()
        with:
          name: traces-${{ matrix.shard }}-${{ github.run_attempt }}
          path: outbox
          if-no-files-found: ignore

  commit:
    name: Commit
    needs: [plan, sweep]
    if: always() && needs.plan.result == 'success'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write # to push the traces and the tables
      pull-requests: write # to offer them instead, where the branch is protected
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.ref }}
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: traces-*
          path: ${{ runner.temp }}/shards
      - name: Check the traces
        id: collect
        run: |
          mkdir -p "$RUNNER_TEMP/shards"
          tecpatl collect "$RUNNER_TEMP/shards" --summary "$GITHUB_STEP_SUMMARY"
      - name: Commit them, with new tables
        # A refused file fails the job, and the sound ones are still committed.
        if: always() && steps.collect.outcome != 'skipped'
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          tecpatl publish traces --message "Add the traces of $TECPATL_SWEEP_ID" \
            --regenerate "tecpatl report --no-site" | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash
