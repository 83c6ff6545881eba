// Handing a panel's controls and body to Dash, which builds them.

import { keepingEntry, keepingFocus, onEntered } from "./fields.js";

const PART = /^(controls|body)-of-(.+)/;

const held = new Map();

onEntered((input) => held.delete(input.closest("[id^=controls-of-], [id^=body-of-]")?.id));

/**
 * Components that Dash already has are left alone. Panels among them come filled from
 * `answerOf(name)`, which is `{ answer, isOutdated }`: Dash builds one tree far faster than many.
 */
export function put(id, components, answerOf) {
  if (!components || held.get(id) === JSON.stringify(components) || !dash_component_api.getLayout(id)) return;
  const children = filled(id, components, answerOf, false);
  // At once, so that a figure is drawn in the room that they leave.
  keepingFocus(() => ReactDOM.flushSync(() => dash_clientside.set_props(id, { children })));
}

function filled(id, components, answerOf, isOutdated) {
  const [text, node] = [JSON.stringify(components), document.getElementById(id)];
  held.set(id, text);
  return JSON.parse(text, (_, value) => {
    if (!value?.namespace || !value.props) return value;
    const [, part, name] = PART.exec(value.props.id) ?? [];
    if (part) {
      const inner = answerOf(name);
      return { ...value, props: { ...value.props, children: filled(value.props.id, inner.answer?.[part] ?? [], answerOf, inner.isOutdated) } };
    }
    const props = keepingEntry(value, node, isOutdated);
    if (isOutdated && props !== value.props) held.delete(id);
    return { ...value, props };
  });
}
