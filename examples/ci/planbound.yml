# Copy this to .github/workflows/planbound.yml, and set the repository variable PLANBOUND_SOURCE to what pip should
# install, such as git+https://HOST/OWNER/planbound@v0.2.0.
name: Plans

on: pull_request

permissions:
  contents: read

jobs:
  plans:
    runs-on: ubuntu-latest
    env:
      BASE: origin/${{ github.base_ref }}
      PLAN: agent.plan
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The review needs the commit at which the branch began.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install Planbound
        env:
          SOURCE: ${{ vars.PLANBOUND_SOURCE }}
        run: pip install "$SOURCE"
      - name: Show what needs approval
        # Status 1 means that a reviewer has something to approve, which is no failure.
        run: planbound diff --base "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY" || test $? -eq 1
      - name: Lint the plans
        if: ${{ !cancelled() }}
        run: planbound lint --base "$BASE" --format github
      - name: Check the recorded runs # Leave this out until the plan has a `trace` line.
        if: ${{ !cancelled() }}
        run: planbound trace "$PLAN" --format markdown >> "$GITHUB_STEP_SUMMARY"
