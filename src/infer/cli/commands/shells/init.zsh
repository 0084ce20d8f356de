_infer_complete() {
    local -a offered
    offered=(${(f)"$(print -rl -- "${(@)words[2,CURRENT]}" | command infer shell-init zsh --complete 2>/dev/null)"})
    if (( $#offered )); then
        offered=("${(@)offered//:/\\:}")
        offered=("${(@)offered%$'\t'}")
        offered=("${(@)offered/$'\t'/:}")
        _describe infer offered
    else
        _files
    fi
}

_infer_suggest() {
    local suggestion
    zle -I
    if suggestion=$(print -rn -- "$BUFFER" | command infer shell-init zsh --suggest); then
        BUFFER=$suggestion
        CURSOR=$#BUFFER
    fi
}

(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
compdef _infer_complete infer
zle -N _infer_suggest
bindkey -M emacs '^G' _infer_suggest
bindkey -M viins '^G' _infer_suggest
