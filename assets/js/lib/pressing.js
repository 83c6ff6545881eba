// A click or a lasso is lost if what it began on is replaced before it ends.

const PRESSABLE = "button, a, label, tr, .plot";

let press = null;

function release() {
  if (press) setTimeout(press.end); // after the click that follows
  press = null;
}

addEventListener("pointerdown", ({ target, button }) => {
  release();
  if (button || !target.closest?.(PRESSABLE) || target.closest("select, input[type=range]")) return;
  const own = (press = { target });
  own.ended = new Promise((end) => (own.end = end));
}, { capture: true });
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, { capture: true });
addEventListener("pointermove", ({ buttons }) => buttons || release(), { capture: true });
addEventListener("blur", release);

/** Resolves once nothing inside `node` is being pressed. */
export async function letGo(node) {
  while (press && node.contains(press.target)) await press.ended;
}
