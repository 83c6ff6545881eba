// Menus (controls.menu). Which is open is kept here, so that it stays open while Dash rebuilds it.

import { delegate, widget } from "./lib/dom.js";

let openMenu = null;
const showMenu = (button) => void (button.ariaExpanded = button.dataset.opens === openMenu);
function setMenu(name) {
  openMenu = name;
  document.querySelectorAll("[data-opens]").forEach(showMenu);
}
widget("data-opens", showMenu);
delegate("click", "[data-opens]", ({ dataset: { opens } }) => setMenu(opens === openMenu ? null : opens));
addEventListener("pointerdown", ({ target }) => openMenu && !target.closest(".menu") && setMenu(null));
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  document.querySelector("[data-opens][aria-expanded=true]")?.focus();
  setMenu(null);
});
