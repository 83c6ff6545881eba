// Menus (controls.menu). Which is open is kept here, so that it stays open while Dash rebuilds it.

import { delegate, widget } from "./lib/dom.js";

const MARGIN = 8;

let openMenu = null;

// A sheet is moved by its margins: a transform would displace the lists that open inside it.
function keepOnScreen(sheet) {
  sheet.style.marginInline = "";
  const { left, right, width } = sheet.getBoundingClientRect();
  const by = Math.max(MARGIN - left, Math.min(0, document.documentElement.clientWidth - MARGIN - right));
  if (width && by) sheet.style.marginInline = `${by}px ${-by}px`;
}
const sizes = new ResizeObserver((changes) => changes.forEach(({ target }) => keepOnScreen(target)));
const keepOpenOnScreen = () => document.querySelectorAll("[aria-expanded=true] + .sheet").forEach(keepOnScreen);
addEventListener("resize", keepOpenOnScreen);
addEventListener("heatdash:shown", keepOpenOnScreen);

function showMenu(button) {
  button.ariaExpanded = button.dataset.opens === openMenu;
  sizes.disconnect();
  for (const sheet of document.querySelectorAll("[aria-expanded=true] + .sheet")) sizes.observe(sheet);
}
function setMenu(name) {
  openMenu = name;
  document.querySelectorAll("[data-opens]").forEach(showMenu);
}
widget("data-opens", showMenu);
delegate("click", "[data-opens]", ({ dataset: { opens } }) => setMenu(opens === openMenu ? null : opens));
delegate("click", "[data-shuts]", () => setMenu(null));
addEventListener("pointerdown", ({ target }) => openMenu && !target.closest(".menu") && setMenu(null));
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  document.querySelector("[data-opens][aria-expanded=true]")?.focus();
  setMenu(null);
});
