name: tvcheck
description: Verify CuTe copy traits, MMA traits and tiled copies, and annotate what is wrong.

inputs:
  paths:
    description: Headers, folders and .tv files, one to a line.
    default: .
  options:
    description: Further options of `tvcheck verify`, between spaces or line breaks.
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      # Inputs go through the environment, so that they stay text.
      env:
        TVCHECK_PATHS: ${{ inputs.paths }}
        TVCHECK_OPTIONS: ${{ inputs.options }}
      run: |
        mapfile -t paths < <(grep . <<<"${TVCHECK_PATHS:-.}")
        read -r -d '' -a options <<<"$TVCHECK_OPTIONS" || true
        "$GITHUB_ACTION_PATH/dev" run verify --format github "${options[@]}" -- "${paths[@]}"
