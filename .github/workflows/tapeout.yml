# Build a design with Tiny Tapeout's flow, and record the result. See docs/tapeout.md.
name: tapeout

on:
  workflow_dispatch:
    inputs:
      task:
        description: A task with Tiny Tapeout metadata
        type: string
        default: tt_wrapper
      design:
        description: The design to build
        type: choice
        options: [reference, record, best pass, trace]
        default: reference
      trace:
        description: For "trace", the path of its file
        type: string
        default: ""
      repository:
        description: "[OWNER/]NAME to build in. A new one is public. Default: tecpatl-TASK"
        type: string
        default: ""
      author:
        description: "The datasheet's author. Default: this repository's owner"
        type: string
        default: ""
      top:
        description: The top module's name, or auto for a unique one. Empty keeps the task's.
      clock_period:
        description: "The clock period in ns. Default: the task's"
        type: string
        default: ""
      booth:
        description: Booth multipliers
        type: choice
        options: [as the task says, "on", "off"]
        default: as the task says
  schedule:
    - cron: "23 */6 * * *"

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    environment: tapeout
    permissions:
      contents: write # the record, and the release
      pull-requests: write # the record, where the branch is protected
    env:
      TASK: ${{ inputs.task }}
      REPOSITORY: ${{ inputs.repository || format('tecpatl-{0}', inputs.task) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup

      - name: Check the token
        env:
          TAPEOUT_TOKEN: ${{ secrets.TAPEOUT_TOKEN }}
        run: tecpatl tt push --check --repository "$REPOSITORY" -- "$TASK"

      # This step runs a model's design, so it has no token.
      - name: Judge the design and emit its project
        env:
          DESIGN: ${{ inputs.design }}
          TRACE: ${{ inputs.trace }}
          AUTHOR: ${{ inputs.author || github.repository_owner }}
          TOP: ${{ inputs.top }}
          PERIOD: ${{ inputs.clock_period }}
          BOOTH: ${{ inputs.booth }}
        run: |
          options=(--out "$RUNNER_TEMP/project" --author "$AUTHOR")
          case "$DESIGN" in
            reference) options+=(--reference) ;;
            record) options+=(--record) ;;
            trace) options+=(--trace "$TRACE") ;;
          esac
          case "$BOOTH" in
            on) options+=(--booth) ;;
            off) options+=(--no-booth) ;;
          esac
          if [ -n "$TRACE" ] && [ "$DESIGN" != trace ]; then
            echo '::error::A trace is named, but the design to build is not "trace".'
            exit 2
          fi
          if [ -n "$PERIOD" ]; then options+=(--clock-period "$PERIOD"); fi
          if [ -n "$TOP" ]; then options+=(--top "$TOP"); fi
          tecpatl tt emit "${options[@]}" -- "$TASK"

      - name: Push
        id: push
        env:
          TAPEOUT_TOKEN: ${{ secrets.TAPEOUT_TOKEN }}
        run: tecpatl tt push "$RUNNER_TEMP/project" --repository "$REPOSITORY"

      # From here on, the schedule collects the build if this job does not.
      - name: Commit the note of the push
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: tecpatl publish --message "Note a GDS build of $TASK" traces | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash

      # Even if the note could not be committed, since no schedule would then know of the build.
      - name: Wait for the build, and pull it
        if: ${{ !cancelled() && steps.push.outcome == 'success' }}
        env:
          TAPEOUT_TOKEN: ${{ secrets.TAPEOUT_TOKEN }}
          GITHUB_TOKEN: ${{ github.token }}
        run: >-
          tecpatl tt pull --wait 120 --release "$GITHUB_REPOSITORY"
          --summary "$GITHUB_STEP_SUMMARY" -- "$TASK"

      - name: Commit the record
        if: ${{ !cancelled() && steps.push.outcome == 'success' }}
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: tecpatl publish --message "Record a GDS build of $TASK" traces | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash

  collect:
    name: Collect builds that outlasted their job
    if: github.event_name == 'schedule'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    environment: tapeout
    permissions:
      contents: write # the records, and the releases
      pull-requests: write # the records, where the branch is protected
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: setup
        if: hashFiles('traces/*/pushes/*.json') != ''
        uses: ./.github/actions/setup

      - name: Pull
        if: steps.setup.outcome == 'success'
        env:
          TAPEOUT_TOKEN: ${{ secrets.TAPEOUT_TOKEN }}
          GITHUB_TOKEN: ${{ github.token }}
        run: tecpatl tt pull --release "$GITHUB_REPOSITORY" --summary "$GITHUB_STEP_SUMMARY"

      - name: Commit the records
        if: ${{ !cancelled() && steps.setup.outcome == 'success' }}
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: tecpatl publish --message "Record GDS builds" traces | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash
