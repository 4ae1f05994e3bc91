on: { workflow_dispatch: {}, schedule: [{ cron: "0 2 * * *" }] }
permissions: { contents: write, pull-requests: write }
concurrency: ralph
jobs:
  ralph:
    runs-on: ubuntu-latest
    env:
      INSTALL_URL: ${{ vars.RALPH_INSTALL_URL }}
    steps:
      - uses: actions/checkout@v4
      - run: curl -fsSL "$INSTALL_URL" | bash -s -- --no-project && npm install -g @anthropic-ai/claude-code
      - run: git config user.name ralph && git config user.email ralph@example.invalid
      - run: ralph --branch nightly --pr --max-time 5h --max-cost 20
        id: ralph
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GH_TOKEN: ${{ github.token }}
