#!/usr/bin/env bash
# The step of action.yml that keeps one comment on a pull request up to date. It never fails the job:
# the step's summary has the same text.
set -uo pipefail

fall_back() {
  echo "::warning title=spillstat::cannot comment on the pull request: $1. The result is in the step's summary."
  exit 0
}

# api METHOD PATH [FLAG...] prints the answer. The token goes through a pipe, where no list of processes shows it.
api() {
  curl --silent --show-error --fail --max-time 60 --request "$1" "$GITHUB_API_URL/$2" \
    --header @<(echo "Authorization: Bearer $SPILLSTAT_TOKEN") --header 'Accept: application/vnd.github+json' "${@:3}"
}

# find_comment prints the id of the comment of an earlier run, if there is one. Anyone can copy the
# marker, so the author must match too. The token of a workflow or an app has no user, and writes as a bot.
find_comment() {
  local login comments id page per_page=100
  login=$(api GET user 2>/dev/null | jq --raw-output '.login // empty')
  for ((page = 1; ; page++)); do
    comments=$(api GET "$issues/$number/comments?per_page=$per_page&page=$page") || return
    id=$(jq --arg marker "$marker" --arg login "$login" '
      map(select(if $login == "" then .user.type == "Bot" else .user.login == $login end))
      | map(select(.body // "" | startswith($marker))) | .[0].id // empty' <<<"$comments") || return
    if [[ $id ]] || (($(jq length <<<"$comments") < per_page)); then
      echo "$id"
      return
    fi
  done
}

[[ ${GITHUB_BASE_REF:-} ]] || exit 0 # this is no pull request
for tool in curl jq; do
  command -v "$tool" >/dev/null || fall_back "$tool is not installed"
done
number=$(jq --exit-status '.pull_request.number | numbers' "$GITHUB_EVENT_PATH") || fall_back "the event does not name it"
commit=$(jq --raw-output '.pull_request.head.sha // empty' "$GITHUB_EVENT_PATH")
issues=repos/$GITHUB_REPOSITORY/issues
marker="<!-- spillstat $(jq --null-input --raw-output --arg use "$SPILLSTAT_USE" '$use | @uri') -->"
footer="spillstat${commit:+, for $commit}. [The run](${GITHUB_SERVER_URL:-}/$GITHUB_REPOSITORY/actions/runs/${GITHUB_RUN_ID:-}) has the log."

id=$(find_comment) || fall_back "its comments cannot be read"
request=(POST "$issues/$number/comments")
[[ -z $id ]] || request=(PATCH "$issues/comments/$id")
jq --raw-input --slurp --arg marker "$marker" --arg footer "$footer" '{body: "\($marker)\n\(.)\n<sub>\($footer)</sub>\n"}' "$SPILLSTAT_MARKDOWN" |
  api "${request[@]}" --header 'Content-Type: application/json' --data-binary @- >/dev/null ||
  fall_back "the request failed; it needs the permission pull-requests: write, which a pull request from a fork never has"
