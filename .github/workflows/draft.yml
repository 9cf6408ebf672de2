name: draft

on:
  workflow_dispatch:
    inputs:
      idea:
        description: What the chip is to do, in a paragraph. Empty takes drafts/NAME/idea.md.
      name:
        description: The draft's NAME. If drafts/NAME/spec.md is committed, that spec is built.
        default: chip
      model:
        description: The model that writes, such as anthropic/claude-sonnet-4-6.
        required: true
      author:
        description: For the datasheet. Empty takes the repository's owner.
      review:
        description: Stop once the spec is written, so that you can edit it.
        type: boolean

permissions: {}

concurrency: draft-${{ inputs.name }}

jobs:
  # It runs what a model wrote, so its token cannot write.
  draft:
    name: Draft
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    environment: harvest
    permissions:
      contents: read
    env:
      NAME: ${{ inputs.name }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Draft
        env:
          IDEA: ${{ inputs.idea }}
          AUTHOR: ${{ inputs.author || github.repository_owner }}
          REVIEW: ${{ format('{0}', inputs.review) == 'true' && 'true' || '' }}
          TECPATL_MODEL: ${{ inputs.model }}
          TECPATL_PRICES: ${{ vars.TECPATL_PRICES }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          DEEPSEEK_API_KEY: ${{ secrets.DEEPSEEK_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
        run: |
          if ! [[ $NAME =~ ^[A-Za-z0-9_-]+$ ]]; then
            echo '::error::A name has only letters, digits, _ and -.'
            exit 2
          fi
          idea=drafts/$NAME/idea.md
          if [ -n "$IDEA" ]; then
            idea=$RUNNER_TEMP/idea.md
            printf '%s\n' "$IDEA" > "$idea"
          fi
          status=0
          tecpatl draft --into "drafts/$NAME" --author "$AUTHOR" ${REVIEW:+--review} "$idea" || status=$?
          mkdir -p outbox
          cp -r "drafts/$NAME" outbox/
          # Indented, so that what a model wrote is shown as text.
          for file in "drafts/$NAME/result.md" "drafts/$NAME/spec.md"; do
            if [ -f "$file" ]; then tr -d '\r' < "$file" | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"; fi
          done
          exit "$status"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: always()
        with:
          name: draft
          path: outbox
          overwrite: true
          if-no-files-found: ignore
