name: Stand-in for actions/checkout
description: Clones the branch from the repository at $STAND_IN_REMOTE.
inputs:
  fetch-depth: {default: "1"}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        DEPTH: ${{ format('{0}', inputs.fetch-depth) != '0' && '--depth=1' || '' }}
      run: git clone --quiet $DEPTH --branch "$GITHUB_REF_NAME" "$STAND_IN_REMOTE" .
