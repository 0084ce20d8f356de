# When somebody with write access mentions @infer in an issue, infer works on it and opens a pull request.
# It needs the variables INFER_SOURCE and INFER_MODEL, and the secret INFER_API_KEY.
# Strangers write issues: read their text from the event's file, and never put it in an expression or a shell line.
name: infer

on:
  issues:
    types: [opened]
  issue_comment:
    types: [created]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  check:
    # This only spares a runner. The step decides.
    if: >-
      github.event.sender.type == 'User' && !github.event.issue.pull_request &&
      contains(github.event.comment.body || github.event.issue.body, '@infer')
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
    outputs:
      allowed: ${{ steps.check.outputs.allowed }}
    steps:
      - name: Check who asks
        id: check
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          asker=$(jq -r '
            select(.sender.type == "User" and .issue.pull_request == null)
            | select((.comment // .issue).body // "" | test("(^|[^\\w@/`])@infer(?![\\w/-])"; "i"))
            | .sender.login | @uri' "$GITHUB_EVENT_PATH")
          [ -n "$asker" ] || exit 0
          permission=$(gh api "repos/$GITHUB_REPOSITORY/collaborators/$asker/permission" --jq .permission)
          case "$permission" in
            admin | write) echo allowed=true >>"$GITHUB_OUTPUT" ;;
            *) echo "$asker has no write access." ;;
          esac

  work:
    needs: check
    if: needs.check.outputs.allowed == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - name: Install infer
        env:
          SOURCE: ${{ vars.INFER_SOURCE }}
        run: |
          case "$SOURCE" in
            git+https://* | https://*) ;;
            *) echo "::error::Set the variable INFER_SOURCE to a git+https:// or https:// address of infer."; exit 1 ;;
          esac
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --quiet "$SOURCE"
      - name: Install the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # The agent's commands have no network, so install your project's dependencies here.
      - name: Work on the issue
        env:
          INFER_MODEL: ${{ vars.INFER_MODEL }}
          INFER_API_KEY: ${{ secrets.INFER_API_KEY }}
        run: |
          mkdir "$RUNNER_TEMP/result"
          # The runner must not take what the agent prints for commands to itself.
          pause=$(head -c 32 /dev/urandom | sha256sum | cut -c 1-32)
          echo "::stop-commands::$pause"
          status=0
          jq '{title: .issue.title, issue: .issue.body, request: .comment.body}' "$GITHUB_EVENT_PATH" |
            "$RUNNER_TEMP/venv/bin/infer" agent --result-file "$RUNNER_TEMP/result/answer.json" \
              "Resolve this issue by changing the files here. Do not commit. End with a pull request's description." ||
            status=$?
          echo "::$pause::"
          # 3 is an answer, after something was refused.
          [ "$status" = 0 ] || [ "$status" = 3 ]
      - name: Collect the changes
        run: |
          git add --all
          git diff --cached --binary "$GITHUB_SHA" >"$RUNNER_TEMP/result/changes.patch"
      - uses: actions/upload-artifact@v6
        with:
          name: result
          path: ${{ runner.temp }}/result
          retention-days: 1
          overwrite: true

  # A fresh machine, where the agent's work is only data.
  publish:
    needs: work
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          name: result
          path: ${{ runner.temp }}/result
      - name: Open the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          number=$(jq '.issue.number' "$GITHUB_EVENT_PATH")
          body="$RUNNER_TEMP/body.md"
          jq -r '.final_assistant[:60000]' "$RUNNER_TEMP/result/answer.json" >"$body"
          if [ ! -s "$RUNNER_TEMP/result/changes.patch" ]; then
            gh issue comment "$number" --body-file "$body"
            exit
          fi
          git apply --cached "$RUNNER_TEMP/result/changes.patch"
          if ! git diff --cached --quiet -- .github; then
            echo "::error::The agent changed .github/, so nothing is pushed. Its patch is this run's artifact."
            exit 1
          fi
          branch="infer/issue-$number-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --quiet --message "Resolve #$number"
          git push origin "HEAD:refs/heads/$branch"
          printf '\nCloses #%s\n' "$number" >>"$body"
          gh pr create --head "$branch" --base "$GITHUB_REF_NAME" --title "Resolve #$number" --body-file "$body"
