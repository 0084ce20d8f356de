_infer_complete() {
    local word _
    COMPREPLY=()
    while IFS=$'\t' read -r word _; do
        COMPREPLY+=("$word")
    done < <(printf '%s\n' "${COMP_WORDS[@]:1:COMP_CWORD}" | command infer shell-init bash --complete 2>/dev/null)
}

_infer_suggest() {
    local suggestion
    suggestion=$(printf '%s' "$READLINE_LINE" | command infer shell-init bash --suggest) || return 0
    READLINE_LINE=$suggestion
    READLINE_POINT=${#suggestion}
}

complete -o default -F _infer_complete infer
if [[ $- == *i* ]]; then
    bind -m emacs -x '"\C-g": _infer_suggest'
    bind -m vi-insert -x '"\C-g": _infer_suggest'
fi
