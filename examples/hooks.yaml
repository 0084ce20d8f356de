# Keeps the file tools off lock files, and tells the model what to do instead.
enabled: true
hooks:
  - name: lock-files
    hook: pre_tool
    tools: [write, edit]
    command: |
      case $(jq -r .arguments.path) in
        *.lock | *package-lock.json) echo "Lock files are generated. Run the package manager."; exit 1 ;;
      esac
