// JavaScript for Automation. The one argument is JSON: the name of an action, then its arguments.
ObjC.import("AppKit");
ObjC.import("CoreGraphics");

const MOVED = 5;
const BUTTONS = { left: [0, 1, 2], right: [1, 3, 4], middle: [2, 25, 26] }; // its number, and the events for down and up
const CLICK_COUNT = 1;
const LINES = 1;
const ON_SCREEN = 1;

const system = Application("System Events");
const post = (event) => void $.CGEventPost(0, event);
const lower = (text) => (ObjC.unwrap(text) || "").toLowerCase();

const actions = {
  size: () => [$.CGDisplayPixelsWide($.CGMainDisplayID()), $.CGDisplayPixelsHigh($.CGMainDisplayID())].map(Number),
  pointer() {
    const { x, y } = $.CGEventGetLocation($.CGEventCreate(null));
    return [x, y].map(Math.floor);
  },
  move: (x, y) => post($.CGEventCreateMouseEvent(null, MOVED, { x, y }, 0)),
  click(x, y, name, clicks) {
    const [button, ...kinds] = BUTTONS[name];
    for (let count = 1; count <= clicks; count++) {
      for (const kind of kinds) {
        const event = $.CGEventCreateMouseEvent(null, kind, { x, y }, button);
        $.CGEventSetIntegerValueField(event, CLICK_COUNT, count);
        post(event);
      }
    }
  },
  scroll: (up, left) => post($.CGEventCreateScrollWheelEvent2(null, LINES, 2, up, left, 0)),
  type(text, seconds) {
    for (const character of text) {
      system.keystroke(character);
      delay(seconds);
    }
  },
  press: (key, using) => (typeof key === "number" ? system.keyCode(key, { using }) : system.keystroke(key, { using })),
  focused() {
    const app = $.NSWorkspace.sharedWorkspace.frontmostApplication;
    return [ObjC.unwrap(app.bundleIdentifier) || "", ObjC.unwrap(app.localizedName) || "", app.processIdentifier];
  },
  windowsAt(x, y) {
    const covers = ({ X, Y, Width, Height }) => X <= x && x < X + Width && Y <= y && y < Y + Height;
    return ObjC.deepUnwrap(ObjC.castRefToObject($.CGWindowListCopyWindowInfo(ON_SCREEN, 0)))
      .filter((window) => window.kCGWindowLayer === 0 && covers(window.kCGWindowBounds))
      .slice(0, 1)
      .map((window) => [window.kCGWindowOwnerName || "", "", window.kCGWindowOwnerPID]);
  },
  activate(name) {
    const app = ObjC.unwrap($.NSWorkspace.sharedWorkspace.runningApplications).find((each) =>
      [each.bundleIdentifier, each.localizedName].map(lower).includes(name.toLowerCase()),
    );
    if (app) Application(app.processIdentifier).activate();
    return Boolean(app);
  },
};

function run([json]) {
  const [name, ...values] = JSON.parse(json);
  return JSON.stringify(actions[name](...values) ?? null);
}
