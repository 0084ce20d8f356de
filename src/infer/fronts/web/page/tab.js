// One chat: its label, its terminal and its socket.
import { scrollByTouch } from "./touch.js";

const CLOSINGS = {
  4000: ["This chat has ended.", "Resume"],
  4001: ["This chat is open in another window.", "Bring it here"],
  4002: ["Too many chats are open. Close one, or raise web.max_tabs.", "Try again"],
};
const NEEDS_LINK = "Open the link that infer printed, in this tab. It is new at each start.";
const [STATE, CLIPBOARD] = [7770, 52];
const LONGEST_WAIT = 5000;

function stamp(template, parent) {
  const element = document.querySelector(template).content.firstElementChild.cloneNode(true);
  return document.querySelector(parent).appendChild(element);
}

export class Tab {
  #wait = 0;
  #isClosed = false;

  constructor(saved, page) {
    this.saved = saved;
    this.label = stamp("#label", "#tabs");
    this.pane = stamp("#pane", "main");
    const [name, close] = this.label.children;
    name.textContent = `Chat ${saved.number}`;
    name.onclick = page.choose;
    close.onclick = page.close;
    this.pane.querySelector("button").onclick = () => this.connect();
    this.#openTerminal(this.pane.querySelector(".screen"));
    this.terminal.parser.registerOscHandler(STATE, (state) => {
      saved.conversation = state.split(";")[1] || saved.conversation;
      page.save();
      return true;
    });
  }

  show(isShown) {
    this.pane.style.visibility = isShown ? "" : "hidden"; // it keeps its size
    this.label.firstElementChild.ariaSelected = isShown;
    if (isShown) this.terminal.focus();
  }

  async connect() {
    this.pane.querySelector("button").hidden = true;
    const { token = "" } = sessionStorage;
    // A refused socket does not say why, so a plain request goes first.
    const answer = await fetch(`?token=${token}`, { method: "HEAD", credentials: "omit" }).catch(() => null);
    if (this.#isClosed) return;
    if (answer?.status === 403) return this.#say(NEEDS_LINK);
    if (!answer?.ok) return this.#retry();
    const { rows, cols } = this.terminal;
    const query = new URLSearchParams({ token, tab: this.saved.id, conversation: this.saved.conversation, rows, cols });
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/socket?${query}`);
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#wait = 0;
      this.#say("");
      this.terminal.reset();
      this.#tellSize();
      if (!this.pane.style.visibility) this.terminal.focus();
    };
    socket.onmessage = ({ data }) =>
      this.terminal.write(new Uint8Array(data), () => this.#tell({ type: "drawn", bytes: data.byteLength }));
    socket.onclose = ({ code }) => (code in CLOSINGS ? this.#say(...CLOSINGS[code]) : this.#retry());
  }

  type(keys) {
    this.#send(new TextEncoder().encode(keys));
  }

  close() {
    this.#isClosed = true;
    this.#tell({ type: "close" });
    if (this.socket) this.socket.onmessage = null;
    this.sizer.disconnect();
    this.terminal.dispose();
    this.label.remove();
    this.pane.remove();
  }

  #openTerminal(element) {
    const terminal = (this.terminal = new xterm.Terminal({
      allowProposedApi: true,
      fontFamily: "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace",
      fontSize: innerWidth < 600 ? 12 : 14,
      scrollback: 0,
      theme: { background: getComputedStyle(document.body).getPropertyValue("--back") },
    }));
    const fit = new xterm.Fit();
    for (const addon of [fit, new xterm.Unicode(), new xterm.Links()]) terminal.loadAddon(addon);
    terminal.unicode.activeVersion = "11";
    terminal.open(element);
    fit.fit();
    this.sizer = new ResizeObserver(() => fit.fit());
    this.sizer.observe(element);
    terminal.onData((keys) => this.type(keys));
    terminal.onResize(() => this.#tellSize());
    terminal.parser.registerOscHandler(CLIPBOARD, copy);
    scrollByTouch(element, terminal, (keys) => this.type(keys));
  }

  #retry() {
    this.#say("The connection is lost. Trying again…");
    this.#wait = Math.min(this.#wait * 2 || 250, LONGEST_WAIT);
    setTimeout(() => this.connect(), this.#wait);
  }

  #say(text, action = "") {
    const status = this.pane.querySelector("[role=status]");
    const [words, button] = status.children;
    [words.textContent, button.textContent] = [text, action];
    [status.hidden, button.hidden] = [!text, !action];
  }

  #tellSize() {
    this.#tell({ type: "resize", rows: this.terminal.rows, cols: this.terminal.cols });
  }

  #tell(message) {
    this.#send(JSON.stringify(message));
  }

  #send(data) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(data);
  }
}

// The chat may write to the clipboard, and never read it.
function copy(request) {
  const encoded = request.split(";")[1];
  if (encoded === "?") return true;
  navigator.clipboard?.writeText(new TextDecoder().decode(Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0))));
  return true;
}
