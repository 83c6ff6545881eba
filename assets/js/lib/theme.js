// Light or dark: the system's choice, until the user makes one.

const system = matchMedia("(prefers-color-scheme: dark)");
let templates;

export const theme = () => localStorage.getItem("heatdash-theme") ?? (system.matches ? "dark" : "light");

/** The Plotly template of heatdash/figures/theme.py. */
export function template(name = theme()) {
  templates ??= JSON.parse(document.getElementById("heatdash").dataset.templates);
  return templates[name];
}

export function inks(name = theme()) {
  const { font, xaxis, paper_bgcolor: paper } = template(name).layout;
  return { ink: font.color, muted: xaxis.tickfont.color, rule: xaxis.gridcolor, paper };
}

export function applyTheme() {
  document.documentElement.dataset.theme = theme();
  if (document.getElementById("heatdash")) dash_clientside.set_props("mantine", { forceColorScheme: theme() });
  dispatchEvent(new Event("heatdash:theme"));
}

export function toggleTheme() {
  localStorage.setItem("heatdash-theme", theme() === "dark" ? "light" : "dark");
  applyTheme();
}

system.addEventListener("change", applyTheme);
