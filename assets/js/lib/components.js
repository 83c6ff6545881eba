// Handing a panel's controls and body to Dash, which builds them.

const PART = /^(controls|body)-of-(.+)/;

const held = new Map();

/**
 * Components that Dash already has are left alone, so they keep their focus and what is typed.
 * Panels among them come filled from `answerOf(name)`: Dash builds one tree far faster than many.
 */
export function put(id, components, answerOf) {
  if (!components || held.get(id) === JSON.stringify(components) || !dash_component_api.getLayout(id)) return;
  // At once, so that a figure is drawn in the room that they leave.
  ReactDOM.flushSync(() => dash_clientside.set_props(id, { children: filled(id, components, answerOf) }));
}

function filled(id, components, answerOf) {
  held.set(id, JSON.stringify(components));
  return JSON.parse(held.get(id), (key, value) => {
    const [, part, name] = (key === "props" && PART.exec(value.id)) || [];
    return part ? { ...value, children: filled(value.id, answerOf(name)?.[part] ?? [], answerOf) } : value;
  });
}
