# Slash commands of your own. /git, /scm, /env and /init are built in; one of the same name here replaces them.
#
# shortcuts:
#   - {name: tests, description: Run the tests, command: go, args: [test, ./...]}
#   - {name: review, description: Review a file, prompt: "Review {input} for mistakes."}
