// The row of tabs and the row of keys. What must survive a reload is kept in sessionStorage.
import { Tab } from "./tab.js";

const KEYS = {
  Escape: "\x1b", Tab: "\t", "Shift+Tab": "\x1b[Z", Enter: "\r", "Ctrl-C": "\x03",
  Up: "\x1b[A", Down: "\x1b[B", Right: "\x1b[C", Left: "\x1b[D",
};
const tabs = [];
let shown;

function save() {
  sessionStorage.tabs = JSON.stringify(tabs.map((tab) => ({ ...tab.saved, isShown: tab === shown })));
}

function show(tab) {
  shown = tab;
  for (const each of tabs) each.show(each === tab);
  save();
}

function open(saved) {
  const tab = new Tab(saved, { save, choose: () => show(tab), close: () => close(tab) });
  tabs.push(tab);
  show(tab);
  tab.connect();
}

function add() {
  const number = Math.max(0, ...tabs.map((tab) => tab.saved.number)) + 1;
  open({ id: crypto.getRandomValues(new Uint32Array(4)).join("-"), number, conversation: "" });
}

function close(tab) {
  tabs.splice(tabs.indexOf(tab), 1);
  tab.close();
  if (tabs.length) show(tab === shown ? tabs.at(-1) : shown);
  else add();
}

const token = new URLSearchParams(location.search).get("token");
if (token) sessionStorage.token = token;
history.replaceState(null, "", location.pathname);

const earlier = JSON.parse(sessionStorage.tabs ?? "[]");
earlier.forEach(open);
if (tabs.length) show(tabs.find((tab) => tab.saved.isShown) ?? shown);
else add();

document.querySelector("#add").onclick = add;
for (const button of document.querySelectorAll("[data-key]")) {
  button.onmousedown = (event) => event.preventDefault(); // taking the focus would close a phone's keyboard
  button.onclick = () => shown.type(KEYS[button.dataset.key]);
}
// Safari lays its keyboard over the page instead of shortening it.
visualViewport.onresize = () =>
  document.body.style.setProperty("--height", `${visualViewport.height * visualViewport.scale}px`);
