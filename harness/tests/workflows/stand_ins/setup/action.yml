name: Stand-in for the set-up action
description: Puts the test's own Python on PATH, since nothing can be downloaded.
runs:
  using: composite
  steps:
    - shell: bash
      run: echo "$STAND_IN_BIN" >> "$GITHUB_PATH"
