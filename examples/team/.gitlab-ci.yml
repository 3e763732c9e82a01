# Variables to set in the project: CONVECT_KEY, CONVECT_PARAM_db_password, OS_CLIENT_CONFIG_FILE (a file that holds
# clouds.yaml), and API_TOKEN, which may read the API.
default:
  image: node:22
  before_script: [npm ci]
variables:
  CONVECT_STATE_CLOUD: prod
plan:
  rules: [{ if: $CI_PIPELINE_SOURCE == "merge_request_event" }]
  script:
    - npx convect plan --all --out plans --format markdown > plan.md
  artifacts: { expose_as: plan, paths: [plan.md, plans/] }
apply:
  rules: [{ if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH }]
  resource_group: convect
  script:
    - api() { curl -fsSL -H "PRIVATE-TOKEN:$API_TOKEN" "$CI_API_V4_URL/projects/$CI_PROJECT_ID/$1"; }
    - first() { node -p "JSON.parse(fs.readFileSync(0))[0].$1"; }
    - request=$(api "repository/commits/$CI_COMMIT_SHA/merge_requests" | first iid)
    - pipeline=$(api "merge_requests/$request/pipelines" | first id)
    - job=$(api "pipelines/$pipeline/jobs?scope=success" | first id)
    - api "jobs/$job/artifacts" > plans.zip && unzip -o plans.zip
    - npx convect up --all --plan plans
