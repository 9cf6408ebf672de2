name: Stand-in for actions/deploy-pages
description: Renames the artifact github-pages to deployed.
runs:
  using: composite
  steps:
    - shell: bash
      run: mv "$STAND_IN_ARTIFACTS/github-pages" "$STAND_IN_ARTIFACTS/deployed"
