"""The chat in browser tabs: each is an `infer chat` on a pseudo-terminal, drawn by xterm.js."""
