name: Stand-in for actions/download-artifact
description: Copies each matching artifact from $STAND_IN_ARTIFACTS to a folder of its name.
inputs:
  pattern: {required: true}
  path: {required: true}
  merge-multiple: {default: "false"}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        PATTERN: ${{ inputs.pattern }}
        FOLDER: ${{ inputs.path }}
        CONTENTS: ${{ inputs.merge-multiple == 'true' && '/.' || '' }}
      run: |
        shopt -s nullglob
        for artifact in "$STAND_IN_ARTIFACTS"/$PATTERN; do
          mkdir -p "$FOLDER"
          cp -R "$artifact$CONTENTS" "$FOLDER"
        done
