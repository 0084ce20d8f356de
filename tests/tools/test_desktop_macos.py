"""The macOS code on Linux: its script runs in Node, against stand-ins that record what macOS would be asked."""

import json
import shutil

import pytest
from PIL import Image

from infer.core.errors import ToolError
from infer.host.settings.load import load
from infer.kits.desktop.display import Window
from infer.kits.desktop.frame import Frame
from infer.kits.desktop.keys import parse_combo
from infer.kits.desktop.macos import MacOS
from support.command import need, read_jsonl, write

OSASCRIPT = """
const fs = require("fs");
const record = (name) => (...values) => fs.appendFileSync(process.env.CALLS, JSON.stringify([name, ...values]) + "\\n");
const same = (value) => value, delay = same;
const ObjC = { import: same, unwrap: same, deepUnwrap: same, castRefToObject: same };
const Application = (app) => ({ keystroke: record("keystroke"), keyCode: record("keyCode"),
                                activate: () => record("activate")(app) });
const notes = { bundleIdentifier: "com.apple.Notes", localizedName: "Notes", processIdentifier: 7 };
const $ = {
  CGMainDisplayID: same, CGDisplayPixelsWide: () => "1440", CGDisplayPixelsHigh: () => "900",
  CGEventCreate: same, CGEventGetLocation: () => ({ x: 3.5, y: 4 }),
  CGEventCreateMouseEvent: (_, ...event) => event, CGEventCreateScrollWheelEvent2: (_, ...event) => event,
  CGEventSetIntegerValueField: (event, _, count) => event.push(count),
  CGEventPost: (_, event) => record("post")(...event),
  CGWindowListCopyWindowInfo: () => [{ kCGWindowLayer: 0, kCGWindowOwnerName: "Notes", kCGWindowOwnerPID: 7,
                                       kCGWindowBounds: { X: 0, Y: 0, Width: 100, Height: 100 } }],
  NSWorkspace: { sharedWorkspace: { frontmostApplication: notes, runningApplications: [notes] } },
};
console.log(eval(fs.readFileSync(process.argv[4], "utf8") + ";run")(process.argv.slice(5)));
"""


@pytest.fixture
def mac(tmp_path, home, workspace):
    need(node := shutil.which("node"), "node is not installed")
    Image.new("RGB", (2880, 1800)).save(tmp_path / "retina.png")
    write(tmp_path / "bin/osascript", f"#!{node}{OSASCRIPT}").chmod(0o755)
    write(tmp_path / "bin/screencapture", f'#!/bin/sh\n/bin/cp {tmp_path}/retina.png "$5"').chmod(0o755)
    env = {"PATH": str(tmp_path / "bin"), "CALLS": str(tmp_path / "calls")}
    return MacOS(load(workspace, env | {"HOME": str(home)}))


def test_a_click_on_a_retina_screen_is_in_points(mac, tmp_path, home):
    assert mac.picture().size == (2880, 1800)
    assert not list((home / ".infer").iterdir())
    mac.click(Frame.within(mac.size(), (1024, 768)).on_screen(512, 320), "right", 2)
    place = {"x": 720, "y": 450}
    assert read_jsonl(tmp_path / "calls") == [["post", kind, place, 1, count] for count in (1, 2) for kind in (3, 4)]


def test_text_stays_text_and_keys_get_their_codes(mac, tmp_path):
    text = '-e "); throw `é` \\'
    mac.type(text, 0)
    mac.press(parse_combo("cmd+shift+left"))
    mac.press(parse_combo("cmd++"))
    *typed, left, plus = read_jsonl(tmp_path / "calls")
    assert "".join(character for _, character in typed) == text
    assert left == ["keyCode", 123, {"using": ["command down", "shift down"]}]
    assert plus == ["keystroke", "+", {"using": ["command down"]}]


def test_applications_are_found_by_bundle_id_name_and_place(mac, tmp_path):
    assert (mac.focused(), mac.pointer()) == (Window("com.apple.Notes", "Notes", 7), (3, 4))
    assert (mac.windows_at((5, 5)), mac.windows_at((500, 5))) == ([Window("Notes", "", 7)], [])
    assert [mac.activate(name) for name in ("com.apple.notes", "Notes", json.dumps("x"))] == [True, True, False]
    assert read_jsonl(tmp_path / "calls") == [["activate", 7]] * 2


def test_a_refusal_names_the_permission(mac, tmp_path):
    write(tmp_path / "bin/osascript", "#!/bin/sh\necho not allowed >&2; exit 1")
    with pytest.raises(ToolError, match="not allowed\nThe terminal needs Accessibility"):
        mac.move((1, 1))
