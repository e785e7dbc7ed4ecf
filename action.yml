name: tvcheck
description: Verify CuTe copy traits, MMA traits and tiled copies, and annotate what is wrong.

inputs:
  paths:
    description: Headers, folders and .tv files, one to a line.
    default: .
  require:
    description: The least evidence on which a trait may pass, `model` or `hardware`. Use `model` for a gate.
    default: ""
  exclude:
    description: Globs for the names, files and folders to leave out, one to a line.
    default: ""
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
        TVCHECK_REQUIRE: ${{ inputs.require }}
        TVCHECK_EXCLUDE: ${{ inputs.exclude }}
        TVCHECK_OPTIONS: ${{ inputs.options }}
      run: |
        mapfile -t paths < <(grep . <<<"${TVCHECK_PATHS:-.}")
        read -r -d '' -a options <<<"$TVCHECK_OPTIONS" || true
        [[ -z $TVCHECK_REQUIRE ]] || options+=("--require=$TVCHECK_REQUIRE")
        while read -r glob; do
          [[ -z $glob ]] || options+=("--exclude=$glob")
        done <<<"$TVCHECK_EXCLUDE"
        "$GITHUB_ACTION_PATH/dev" run verify --format github "${options[@]}" -- "${paths[@]}"
