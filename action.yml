name: fencesim
description: Gate a change on a search for lease and fencing races, seeded from its commit.
branding:
  icon: shield
  color: blue

inputs:
  paths:
    description: Scenario files and folders, one on each line. With none, those in ./fencesim/.
    default: ""
  seed:
    description: The seed of the search. Each commit explores new schedules, and a rerun repeats them.
    default: ${{ github.sha }}
  runs:
    description: How many runs to make of each scenario. With neither this nor time, simrun's default.
    default: ""
  time:
    description: How long to search each scenario, such as 30s.
    default: ""
  working-directory:
    description: The folder to run in.
    default: "."
  artifact:
    description: The name under which failures and reports are uploaded. Give each job of a matrix its own.
    default: fencesim
  allow-commands:
    description: Whether to run the programs and commands that scenarios name. Only for files that you trust.
    default: "false"
  simrun:
    description: A built simrun, as a path from the workspace or a command on the PATH. With it, no Go is needed.
    default: ""
  setup-go:
    description: Whether to fetch the Go that builds simrun, if the job lacks it. Later steps do not see that Go.
    default: "true"

outputs:
  reports:
    description: The folder that holds report.html, junit.xml, summary.md and failures/.
    value: ${{ steps.gate.outputs.reports }}
  exit-code:
    description: 0 passed, 1 failed, 2 bad input, 3 cannot tell, 4 a fault in simrun.
    value: ${{ steps.gate.outputs.exit-code }}

runs:
  using: composite
  steps:
    # Inputs reach the scripts as variables, so that none is ever read as shell code.
    - name: Find or build simrun
      id: simrun
      shell: bash
      env:
        SIMRUN: ${{ inputs.simrun }}
        SETUP_GO: ${{ inputs.setup-go }}
      run: bash "$GITHUB_ACTION_PATH/internal/action/provide.sh"

    - name: Gate
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SIMRUN: ${{ steps.simrun.outputs.path }}
        ALLOW_COMMANDS: ${{ inputs.allow-commands }}
        PATHS: ${{ inputs.paths }}
        SEED: ${{ inputs.seed }}
        RUNS: ${{ inputs.runs }}
        TIME: ${{ inputs.time }}
      run: bash "$GITHUB_ACTION_PATH/internal/action/gate.sh"

    - name: Upload the failures
      if: failure() && steps.gate.outputs.reports != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.reports }}
        if-no-files-found: ignore
