// A full-screen program scrolls itself, so a dragging finger has to reach it as a mouse wheel.
const PIXELS_A_NOTCH = 30;

export function scrollByTouch(element, terminal, type) {
  let from;
  element.addEventListener("pointerdown", (event) => (from = event.clientY));
  element.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "touch" || terminal.modes.mouseTrackingMode === "none") return;
    const notches = Math.trunc((event.clientY - from) / PIXELS_A_NOTCH);
    if (!notches) return;
    element.setPointerCapture(event.pointerId); // the text under the finger is about to be replaced
    from += notches * PIXELS_A_NOTCH;
    const box = element.getBoundingClientRect();
    const within = (share, count) => Math.min(Math.max(Math.ceil(share * count), 1), count);
    const column = within((event.clientX - box.left) / box.width, terminal.cols);
    const row = within((event.clientY - box.top) / box.height, terminal.rows);
    type(`\x1b[<${notches > 0 ? 64 : 65};${column};${row}M`.repeat(Math.abs(notches)));
  });
}
