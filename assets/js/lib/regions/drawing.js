// The shapes of the image being edited: every change shows at once, and is saved in order.
// A change that is not saved is taken off the image again.

import { announce, call, complain } from "../actions.js";
import { view } from "../view.js";
import { hasRoom } from "./geometry.js";

const SAVE_AFTER_MS = 250; // of quiet, for changes that come in bursts
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export class Drawing extends EventTarget {
  /** What the server said of the image: study, image, size, names, those `elsewhere`, and colours. */
  about = null;
  shapes = [];
  selected = null;
  /** The kind of shape that the next press draws, wherever it lands. */
  tool = null;
  #settled = [];
  /** The server's shapes, while they wait for a drag or for typing to end. */
  #waiting = null;
  #isHeld = false;
  /** The ids of this tab's changes in the study's history. */
  #past = [];
  #timer = null;
  #saves = Promise.resolve();
  #unsaved = 0;

  get canUndo() {
    return this.#past.length > 0 || this.isSaving;
  }

  get isSaving() {
    return this.#unsaved > 0 || this.#timer !== null;
  }

  /** Take the server's shapes, unless newer ones are on their way to it. */
  load({ shapes, ids, ...about }) {
    const isOther = about.image !== this.about?.image || about.study !== this.about.study;
    if (isOther && this.#timer) this.commit();
    if (about.study !== this.about?.study) this.#past = [];
    this.about = about;
    if (isOther) [this.selected, this.#isHeld] = [null, false];
    if (isOther || !this.isSaving) this.#waiting = shapes.map((shape, index) => ({ id: ids[index], ...shape }));
    this.hold(this.#isHeld);
  }

  /** While a shape is dragged or a name is typed, a colleague's changes wait. */
  hold(isHeld) {
    this.#isHeld = isHeld;
    if (this.#waiting && !isHeld) this.#show(this.#waiting);
    this.#changed();
  }

  /** Let Undo take back a change that was made by other means, such as a copy. */
  remember(changeId) {
    this.#past.push(changeId);
    this.#changed();
  }

  forget(changeId) {
    this.#past = this.#past.filter((id) => id !== changeId);
    this.#changed();
  }

  colourOf(name) {
    const { names, colours } = this.about;
    return colours[(names.includes(name) ? names.indexOf(name) : names.length) % colours.length];
  }

  select(index) {
    this.selected = index;
    this.#changed();
    if (!this.isSaving) this.#measureSelected();
  }

  arm(tool) {
    this.tool = tool;
    this.#changed();
  }

  /** Show a change to the selected shape, without saving it yet. */
  preview(shape) {
    if (hasRoom(shape)) this.shapes = this.shapes.with(this.selected, { ...shape, id: this.shapes[this.selected].id });
    this.#changed();
  }

  change(shape) {
    this.preview(shape);
    this.commit();
  }

  nudge(shape) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.commit(), SAVE_AFTER_MS);
    this.preview(shape);
  }

  add(shape) {
    this.shapes = [...this.shapes, { id: Math.random().toString(36).slice(2), name: this.#likelyName(), ...shape }];
    this.selected = this.shapes.length - 1;
    this.tool = null;
    this.commit();
    this.dispatchEvent(new Event("added"));
  }

  remove(index) {
    this.shapes = this.shapes.toSpliced(index, 1);
    this.selected = null;
    this.commit();
  }

  revert() {
    this.shapes = this.#settled;
    this.#changed();
  }

  undo() {
    if (this.#timer) this.commit();
    this.#send(async (query) => {
      const change = this.#past.pop();
      if (change) announce(await call("history.undo", { change }, { query }), query);
    });
  }

  commit() {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (same(this.shapes, this.#settled)) return this.revert();
    this.#save();
  }

  /** A name that other images have and this one lacks, or else a new one. */
  #likelyName() {
    const isFree = (name) => !this.shapes.some((shape) => shape.name === name);
    let number = 1;
    while (!isFree(`Region ${number}`)) number++;
    return this.about.elsewhere.find(isFree) ?? `Region ${number}`;
  }

  #show(shapes) {
    const index = shapes.findIndex(({ id }) => id === this.shapes[this.selected]?.id);
    this.shapes = this.#settled = shapes;
    this.selected = index < 0 ? null : index;
    this.#waiting = null;
  }

  #save() {
    const values = { image: this.about.image, shapes: this.shapes, seen: this.#settled };
    this.#settled = this.shapes;
    this.#waiting = null;
    this.#send(async (query) => {
      try {
        const outcome = await call("regions.save", values, { query });
        if (outcome.change) this.#past.push(outcome.change.id);
        if (values.shapes.length < values.seen.length) announce(outcome, query);
      } catch (error) {
        if (values.image === this.about.image) this.#show(values.seen);
        throw error;
      }
    });
  }

  #send(request) {
    const query = String(new URLSearchParams({ study: this.about.study }));
    this.#unsaved++;
    this.#changed();
    this.#saves = this.#saves
      .then(() => request(query))
      .catch(complain)
      .then(() => {
        if (--this.#unsaved) return;
        this.#changed();
        this.#measureSelected();
        dispatchEvent(new Event("heatdash:changed"));
      });
  }

  #measureSelected() {
    const name = this.shapes[this.selected]?.name;
    if (name && name !== view.get("regions.name")) view.set({ "regions.name": name }, { history: "replace" });
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
