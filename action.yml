name: unleak
description: Find reference leaks in Python source.

inputs:
  paths:
    description: Files and folders to check, one on each line.
    default: .
  args:
    description: More flags for `unleak check`, split at white space. Quotes have no meaning.
    default: ""
  output-format:
    description: The format of the findings.
    default: github
  output-file:
    description: A file for the findings, instead of the job's log.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: "1.25"
        cache: false
    - name: Build unleak
      shell: bash
      run: |
        CGO_ENABLED=0 GOWORK=off go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false \
          -o "$RUNNER_TEMP/unleak/" ./cmd/unleak
    - name: Run unleak
      shell: bash
      # Inputs reach the script only as variables, so the shell never reads them as code.
      env:
        UNLEAK_PATHS: ${{ inputs.paths }}
        UNLEAK_ARGS: ${{ inputs.args }}
        UNLEAK_FORMAT: ${{ inputs.output-format }}
        UNLEAK_FILE: ${{ inputs.output-file }}
      run: |
        set -o noglob
        flags=("--output-format=$UNLEAK_FORMAT")
        if [[ -n $UNLEAK_FILE ]]; then flags+=(-o "$UNLEAK_FILE"); fi
        for flag in $UNLEAK_ARGS; do flags+=("$flag"); done
        IFS=$'\r\n'
        paths=()
        for path in $UNLEAK_PATHS; do paths+=("$path"); done
        "$RUNNER_TEMP/unleak/unleak" check "${flags[@]}" -- "${paths[@]}"
