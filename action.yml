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
    - name: Check
      shell: bash
      # Inputs reach the script as variables, so that they stay data.
      env:
        CHECK_PATHS: ${{ inputs.paths }}
        CHECK_BASELINE: ${{ inputs.baseline }}
      run: '"$GITHUB_ACTION_PATH/tools/ci/github-check"'
