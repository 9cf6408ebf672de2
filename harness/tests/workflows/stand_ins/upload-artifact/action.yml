name: Stand-in for actions/upload-artifact
description: Copies a folder to $STAND_IN_ARTIFACTS. As on GitHub, a name can be used once.
inputs:
  name: {required: true}
  path: {required: true}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
      run: |
        if [ -n "$(find "$FOLDER" -type f)" ]; then
          mkdir "$STAND_IN_ARTIFACTS/$NAME"
          cp -R "$FOLDER/." "$STAND_IN_ARTIFACTS/$NAME"
        fi
