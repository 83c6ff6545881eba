// The shapes of the image being edited: every change shows at once, and is saved in order.

import { call } from "../actions.js";
import { toast } from "../dom.js";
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
  #past = [];
  #timer = null;
  #saves = Promise.resolve();
  #unsaved = 0;

  get canUndo() {
    return this.#past.length > 0;
  }

  get isSaving() {
    return this.#unsaved > 0 || this.#timer !== null;
  }

  /** Take the server's shapes, unless newer ones are on their way to it. */
  load({ shapes, ...about }) {
    const isOther = about.image !== this.about?.image || about.study !== this.about.study;
    if (isOther && this.#timer) this.commit();
    this.about = about;
    if (isOther || (!this.isSaving && this.shapes === this.#settled && !same(shapes, this.shapes))) {
      this.shapes = this.#settled = shapes;
      this.#past = [];
      this.selected = null;
    }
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
    if (hasRoom(shape)) this.shapes = this.shapes.with(this.selected, shape);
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
    this.shapes = [...this.shapes, { name: this.#likelyName(), ...shape }];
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
    if (!this.canUndo) return;
    this.shapes = this.#past.pop();
    this.selected = null;
    this.#save();
  }

  commit() {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (same(this.shapes, this.#settled)) return this.revert();
    this.#past.push(this.#settled);
    this.#save();
  }

  /** A name that other images have and this one lacks, or else a new one. */
  #likelyName() {
    const isFree = (name) => !this.shapes.some((shape) => shape.name === name);
    let number = 1;
    while (!isFree(`Region ${number}`)) number++;
    return this.about.elsewhere.find(isFree) ?? `Region ${number}`;
  }

  #save() {
    const values = { image: this.about.image, shapes: this.shapes, seen: this.#settled };
    const query = String(new URLSearchParams({ study: this.about.study }));
    this.#settled = this.shapes;
    this.#unsaved++;
    this.#changed();
    this.#saves = this.#saves
      .then(() => call("regions.save", values, { query }))
      .catch((error) => toast(error instanceof TypeError ? "The server cannot be reached, so that change was not saved." : error.message, "problem"))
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
