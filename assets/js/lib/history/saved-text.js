// A field whose text is saved with the study. What is typed outlasts a refusal and a reload.

import { element } from "../dom.js";

export class SavedText {
  #key;
  #save;
  /** The saved text that the typing began from, and the latest that the server told of. */
  #seen;
  #latest;
  #sent = null;
  /** Shows while the text is known not to be saved. */
  warning = element("p", { class: "not-saved", role: "status", hidden: "" }, "Not saved. ", element("button", { class: "button quiet", onclick: () => this.commit() }, "Save"));

  /** `save(text, seen)` rejects if it was refused. `key` names the field among all of this tab. */
  constructor(input, key, text, save) {
    this.input = input;
    [this.#key, this.#save] = [`heatdash-draft ${key}`, save];
    const draft = !input.readOnly && JSON.parse(sessionStorage.getItem(this.#key));
    [this.#latest, this.#seen, input.value] = [text, draft ? draft.seen : text, draft ? draft.text : text];
    input.addEventListener("input", () => this.#remember());
    input.addEventListener("change", () => this.commit());
    if (draft) this.commit();
  }

  get seen() {
    return this.#seen;
  }

  get #isEdited() {
    return this.input.value.trim() !== this.#seen;
  }

  /** Show the server's text, unless there is typing that it would overwrite. */
  follow(text) {
    this.#latest = text;
    if (!this.#isEdited && this.#sent === null && text !== this.#seen) this.input.value = this.#seen = text;
  }

  async commit() {
    if (this.#sent !== null) return;
    if (!this.#isEdited) return this.#settle(this.#latest);
    const text = (this.#sent = this.input.value.trim());
    const refusal = await this.#save(text, this.#seen).then(() => null, (error) => error);
    this.#sent = null;
    if (refusal?.withdrawn) return this.#settle(this.#latest);
    this.warning.hidden = !refusal;
    if (refusal) return;
    this.#seen = this.#latest = text;
    this.#remember();
    if (this.#isEdited && document.activeElement !== this.input) this.commit();
  }

  #settle(text) {
    this.input.value = this.#seen = text;
    this.warning.hidden = true;
    this.#remember();
  }

  #remember() {
    if (this.#isEdited) sessionStorage.setItem(this.#key, JSON.stringify({ seen: this.#seen, text: this.input.value }));
    else sessionStorage.removeItem(this.#key);
  }
}
