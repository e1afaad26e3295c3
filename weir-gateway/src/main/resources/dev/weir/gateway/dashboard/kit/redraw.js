// Whoever changes what the page shows calls redraw(). Calls in one task are drawn once.

let draw = () => {};
let due = false;

export function drawWith(drawing) {
  draw = drawing;
}

export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    draw();
  });
}
