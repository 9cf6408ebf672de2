name: Stand-in for actions/upload-pages-artifact
description: Copies a folder to the artifact github-pages.
inputs:
  path: {required: true}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FOLDER: ${{ inputs.path }}
      run: cp -R "$FOLDER" "$STAND_IN_ARTIFACTS/github-pages"
