function _infer_complete
    set -l before (commandline -opc)
    set -l begun (commandline -ct)
    set -l offered (printf '%s\n' $before[2..] "$begun" | command infer shell-init fish --complete 2>/dev/null)
    if set -q offered[1]
        printf '%s\n' $offered
    else
        __fish_complete_path "$begun"
    end
end

function _infer_suggest
    set -l wish (commandline | string collect)
    echo
    if set -l suggestion (printf '%s' "$wish" | command infer shell-init fish --suggest)
        commandline --replace -- (string join \n -- $suggestion | string collect)
    end
    # A repaint begins as many lines up as the prompt is high.
    string repeat -N -n (math (count (fish_prompt)) - 1) \n
    commandline -f repaint
end

complete -c infer -f -a '(_infer_complete)'
bind \cg _infer_suggest
bind -M insert \cg _infer_suggest
