// An explorer's settings, and the inputs that show them. In JupyterLab there are no inputs: the
// controls are ipywidgets, which the kernel reads and writes.

// A slider's move over more of its range than this is a click or a flick, and is seldom repeated.
const MAX_REPEATED_FRACTION = 0.05;

const getFieldName = (input) => input.name || input.dataset.selector;
const getStops = (input) => JSON.parse(input.dataset.stops);

function readInput(input) {
  if (input.type === "checkbox") return input.checked ? "yes" : "no";
  if (input.dataset.stops) return getStops(input)[input.value];
  return input.localName === "select" ? input.value : input.valueAsNumber;
}

/** Return the `input.value` that shows `value`. For a slider with stops, that is an index. */
function getPosition(input, value) {
  if (!input.dataset.stops) return value;
  const distances = getStops(input).map((stop) =>
    stop === value ? 0 : Math.abs(stop - value) || 1,
  );
  return distances.indexOf(Math.min(...distances));
}

function writeInput(input, value) {
  if (input.type === "checkbox") input.checked = value === "yes";
  else input.value = getPosition(input, value);
}

export class Settings {
  values = {};
  /** The values that the reader set before this script had loaded. */
  earlyChanges = {};
  #root;
  #inputs;
  #lastMove = null; // {input, distance}, if the last change came from a slider

  /** Calls `onInput(changes, input)` when the reader moves a control. */
  constructor(root, onInput) {
    this.#root = root;
    this.#inputs = [...root.querySelectorAll(".rsa-controls :is(input, select)")];
    const earlyValues = this.#inputs.map(readInput);
    this.update(JSON.parse(root.dataset.start));
    for (const [index, input] of this.#inputs.entries()) {
      const [name, early] = [getFieldName(input), earlyValues[index]];
      if (early !== readInput(input) && !Number.isNaN(early)) this.earlyChanges[name] = early;
      input.addEventListener("input", () => {
        if (input.value !== "") onInput({ [name]: readInput(input) }, input);
      });
      input.addEventListener("blur", () => writeInput(input, this.values[name]));
    }
  }

  /** Return those of `values` whose field exists here and has another value. */
  findChanges(values) {
    const isChanged = ([name, value]) => name in this.values && this.values[name] !== value;
    return Object.fromEntries(Object.entries(values).filter(isChanged));
  }

  /** Record `changes`, and show them on every input but `source`. */
  update(changes, source = null) {
    this.#lastMove = source?.type === "range" ? this.#measureMove(source) : null;
    Object.assign(this.values, changes);
    for (const input of this.#inputs.filter((each) => getFieldName(each) in changes)) {
      const value = changes[getFieldName(input)];
      if (input !== source) writeInput(input, value);
      if (input.dataset.stops) input.setAttribute("aria-valuetext", value);
      if (!input.dataset.selector) continue;
      for (const member of input.closest(".rsa-group").querySelectorAll("[data-member]")) {
        member.hidden = member.dataset.member !== value;
      }
    }
  }

  /** Return the values after a repeat of the last move, or null if a repeat is unlikely. */
  predictValues() {
    if (!this.#lastMove) return null;
    const { input, distance } = this.#lastMove;
    const maxDistance = Math.max(MAX_REPEATED_FRACTION * (input.max - input.min), +input.step || 0);
    if (Math.abs(distance) > maxDistance * (1 + 1e-9)) return null;
    const copy = input.cloneNode(); // it rounds and clamps a value as the slider does
    copy.value = input.valueAsNumber + distance;
    return { ...this.values, [input.name]: readInput(copy) };
  }

  #measureMove(input) {
    return { input, distance: input.valueAsNumber - getPosition(input, this.values[input.name]) };
  }

  /** Save the values when the page is left. Returns the saved values after Back, and else null. */
  persistAcrossHistory() {
    const root = this.#root;
    const key = `rsa-settings ${location.pathname}${location.search} ${root.closest(".cell")?.id} ${root.dataset.controls}`;
    try {
      const saved = JSON.parse(sessionStorage.getItem(key));
      sessionStorage.removeItem(key);
      addEventListener("pagehide", () => {
        if (root.isConnected) sessionStorage.setItem(key, JSON.stringify(this.values));
      });
      return performance.getEntriesByType("navigation")[0]?.type === "back_forward" ? saved : null;
    } catch {
      return null; // storage is blocked, so Back shows the defaults
    }
  }
}
