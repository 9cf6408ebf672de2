name: Stand-in for actions/checkout
description: Makes a shallow clone of the branch from the repository at $STAND_IN_REMOTE.
runs:
  using: composite
  steps:
    - shell: bash
      run: git clone --quiet --depth 1 --branch "$GITHUB_REF_NAME" "$STAND_IN_REMOTE" .
