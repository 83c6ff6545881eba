/** A map that keeps within a total weight, by dropping what was used longest ago. */
export class Recent {
  #entries = new Map();
  #weight = 0;

  constructor(mostWeight, onDrop = () => {}) {
    Object.assign(this, { mostWeight, onDrop });
  }

  get(key) {
    const entry = this.#entries.get(key);
    if (this.#entries.delete(key)) this.#entries.set(key, entry);
    return entry?.value;
  }

  set(key, value, weight = 1) {
    this.delete(key);
    while (this.#entries.size && this.#weight + weight > this.mostWeight) this.delete(this.#entries.keys().next().value);
    this.#entries.set(key, { value, weight });
    this.#weight += weight;
    return value;
  }

  delete(key) {
    const entry = this.#entries.get(key);
    if (!this.#entries.delete(key)) return;
    this.#weight -= entry.weight;
    this.onDrop(entry.value);
  }
}
