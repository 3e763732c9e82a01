name: convect
on:
  pull_request:
    branches: [main]
    types: [opened, reopened, synchronize, closed]
permissions: { contents: read, actions: read, pull-requests: write }
env:
  CONVECT_KEY: ${{ secrets.CONVECT_KEY }}
  CONVECT_STATE_CLOUD: prod
  GH_TOKEN: ${{ github.token }}
  HEAD: ${{ github.event.pull_request.head.sha }}
jobs:
  plan:
    if: github.event.action != 'closed'
    runs-on: ubuntu-latest
    env:
      CLOUDS: ${{ secrets.CLOUDS_YAML }}
      CONVECT_PARAM_db_password: ${{ secrets.DB_PASSWORD }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm ci
      - run: printenv CLOUDS > clouds.yaml
      - run: npx convect plan --all --out plans --format markdown > plan.md
      - run: gh pr comment ${{ github.event.number }} --body-file plan.md
        if: always()
      - uses: actions/upload-artifact@v4
        with: { name: "plans-${{ env.HEAD }}", path: plans }
  apply:
    if: github.event.pull_request.merged
    runs-on: ubuntu-latest
    env:
      CLOUDS: ${{ secrets.CLOUDS_YAML }}
    steps:
      - uses: actions/checkout@v4
        with: { ref: "${{ github.event.pull_request.merge_commit_sha }}" }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm ci
      - run: printenv CLOUDS > clouds.yaml
      - run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=plans-$HEAD" --jq '.artifacts | max_by(.created_at).workflow_run.id')
          gh run download "$run" --name "plans-$HEAD" --dir plans
      - run: npx convect up --all --plan plans
