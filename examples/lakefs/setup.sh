#!/bin/sh
# Makes the repository `sample`, adds it to Tidegate as the store `lake`, and installs the hook.
set -eu
api() {
  path=$1
  shift
  curl --silent --show-error --fail-with-body --header "Authorization: Bearer $TIDEGATE_TOKEN" \
    "$@" "${TIDEGATE_URL:-http://127.0.0.1:4700}/api/v1$path"
}

lakectl repo create lakefs://sample "${STORAGE_NAMESPACE:-local://sample}"

api /stores/lake --request PUT --data @- <<JSON
{
  "kind": "lakefs",
  "url": "$LAKECTL_SERVER_ENDPOINT_URL",
  "repository": "sample",
  "accessKeyId": "$LAKECTL_CREDENTIALS_ACCESS_KEY_ID",
  "secretAccessKey": "$LAKECTL_CREDENTIALS_SECRET_ACCESS_KEY",
  "prefix": "tables/",
  "hook": true,
  "hookSecret": "$LAKEFSACTION_TIDEGATE_SECRET"
}
JSON
echo
node ../../scripts/tidegate.mjs apply tidegate.yml

api /stores/lake/hook | node --print 'JSON.parse(fs.readFileSync(0, "utf8")).content' |
  lakectl fs upload --source - lakefs://sample/main/_lakefs_actions/tidegate.yaml
lakectl commit lakefs://sample/main --message "Ask Tidegate before main changes"
lakectl branch-protect add lakefs://sample main
