name: texmigrate check
description: Fails if the code uses CUDA texture or surface references, and annotates each use.
inputs:
  paths:
    description: The files and folders to check, one on each line.
    default: .
  baseline:
    description: A file of accepted findings, made by `texmigrate check --write-baseline`.
    default: ""
runs:
  using: composite
  steps:
    - name: Look for texmigrate
      id: program
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/ci/github-install" key >> "$GITHUB_OUTPUT"'
    - name: Restore it
      id: cache
      if: steps.program.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/texmigrate
        key: ${{ steps.program.outputs.key }}
    - name: Build it
      if: steps.program.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/ci/github-install" build "$RUNNER_TEMP/texmigrate"'
    # At once, since a cache that is saved after the job is not saved if the check fails.
    - name: Save it
      if: steps.program.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/texmigrate
        key: ${{ steps.program.outputs.key }}
    - name: Check
      shell: bash
      # Inputs reach the script as variables, so that they stay data.
      env:
        CHECK_PREFIX: ${{ runner.temp }}/texmigrate
        CHECK_PATHS: ${{ inputs.paths }}
        CHECK_BASELINE: ${{ inputs.baseline }}
      run: '"$GITHUB_ACTION_PATH/tools/ci/github-check"'
