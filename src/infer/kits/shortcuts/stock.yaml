shortcuts:
  - name: git
    description: Everyday git
    command: git
    context: false
    subcommands:
      - name: status
        description: Show what has changed
      - name: commit
        description: Commit what is staged, with a message by the model
        command: sh
        args:
          - -c
          - |
            git rev-parse --git-dir >/dev/null || exit
            if git diff --cached --quiet; then
              echo '{"error": "Nothing is staged. Choose the changes with git add."}'
              exit 1
            fi
            echo "Recent subjects:"
            git log -8 --format=%s 2>/dev/null
            printf '\nStaged:\n'
            git diff --cached --stat --patch --no-color --no-ext-diff
        snippet:
          prompt: |
            {prompt:commit-message}

            {output}
          template: '!git commit -m "{llm}"'
      - name: push
        description: Send commits to the remote
      - name: pull
        description: Bring in the remote's commits
      - name: log
        description: Show the latest commits
        args: [log, --oneline, --decorate, "-10"]

  - name: scm
    description: GitHub issues and pull requests, through gh
    command: gh
    timeout: 60
    subcommands:
      - name: issues
        description: List the open issues
        args: [issue, list, --limit, "20"]
      - name: issue
        description: Show issue N with its comments, to you and the model
        args:
          - issue
          - view
          - --json
          - number,title,state,body,comments
          - --template
          - |
            #{{.number}} {{.title}} ({{.state}})

            {{.body}}
            {{range .comments}}
            Comment by {{.author.login}}:
            {{.body}}
            {{end}}
      - name: pr-create
        description: Have the model plan a pull request for the work in hand
        command: sh
        args:
          - -c
          - |
            git status --short --branch || exit
            base=$(git merge-base HEAD origin/HEAD || git merge-base HEAD main || git merge-base HEAD master) 2>/dev/null
            git log --oneline "${base:=HEAD}.."
            git diff --stat --patch --no-color --no-ext-diff "$base"
        snippet:
          prompt: |
            Plan a pull request for the work below, as numbered steps with their git and gh commands.
            Name a new branch if this is the default one, and word a commit for whatever is uncommitted.
            End with the pull request's title, and a description that says what changes and why.

            {output}
          template: |
            {llm}

            Nothing has been run. Say so if the model should carry this out.

  - name: env
    description: Write .env.example, with every provider's key
    command: infer
    args: [env]
    context: false

  - name: init
    description: Have the model write AGENTS.md for this project
    prompt: "{prompt:init}"
