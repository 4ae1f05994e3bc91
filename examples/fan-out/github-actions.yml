# Works through the task on GitHub's runners: one for each job of a group, and one workflow run for each group.
# Copy this to .github/workflows/ralph.yml. It needs the secret ANTHROPIC_API_KEY, and the variable RALPH_INSTALL_URL,
# which is where you serve a release's install.sh.
name: ralph

on: workflow_dispatch

permissions:
  contents: write
  actions: write

concurrency: ralph-${{ github.ref }}

env:
  INSTALL_URL: ${{ vars.RALPH_INSTALL_URL }}
  GIT_AUTHOR_NAME: ralph
  GIT_AUTHOR_EMAIL: ralph@example.invalid
  GIT_COMMITTER_NAME: ralph
  GIT_COMMITTER_EMAIL: ralph@example.invalid

defaults:
  run:
    shell: bash

jobs:
  list:
    runs-on: ubuntu-latest
    outputs:
      ids: ${{ steps.list.outputs.ids }}
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
      - run: curl -fsSL "$INSTALL_URL" | bash -s -- --no-project
      - id: list
        run: |
          ids=$(ralph job list --json | jq -c 'map(select(.state == "open") | .id)')
          echo "ids=$ids" >> "$GITHUB_OUTPUT"

  run:
    needs: list
    if: needs.list.outputs.ids != '[]'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        id: ${{ fromJSON(needs.list.outputs.ids) }}
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
      - run: curl -fsSL "$INSTALL_URL" | bash -s -- --no-project && npm install -g @anthropic-ai/claude-code
      - run: ralph job run "$JOB"
        env:
          JOB: ${{ matrix.id }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

  merge:
    needs: run
    # What did finish lands, even if another job failed.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
      - run: curl -fsSL "$INSTALL_URL" | bash -s -- --no-project && npm install -g @anthropic-ai/claude-code
      - run: ralph job merge
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - name: Start the next group
        run: |
          left=$(ralph job list)
          [ -z "$left" ] || gh workflow run "$GITHUB_WORKFLOW" --ref "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
