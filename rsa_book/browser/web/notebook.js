// Keeps every output consistent with the code on the page, or marked as out of date.
//
// A cell's stamp identifies what Python would be given for it and for all the cells above. An
// output records the stamp that produced it. After any change (a key, Run, another tab, an import,
// Back), `update` compares the two, and one loop reruns what differs, from the top down.

import { AddedCells } from "./added-cells.js";
import { getAttachments } from "./attachments.js";
import { Cell } from "./cell.js";
import { importsAltair } from "./interpreter.js";
import { ResponseCache } from "./response-cache.js";
import { store } from "./site-store.js";
import { computeTextDigest, decodeAttachment } from "./store.js";
import { createButtonTree } from "./work.js";

// Saved edits run automatically when the page opens, so an endless loop must not block it.
const INITIAL_RUN_TIMEOUT_MS = 10_000;

const toProgramCell = ({ activeSource, seed }) =>
  typeof activeSource === "string" ? { source: activeSource, seed } : activeSource;

export class Notebook {
  cells = [];
  #root;
  #host;
  #addedCells;
  #createEditor;
  #declaredFiles;
  #attachmentStamp;
  #hiddenOutputIds;
  #loop = null; // the promise of the running update loop
  #step = null;
  #isHalted = false;
  #executedCount = 0; // the number of leading cells that the current worker has run
  #focusedCell = null;
  #prefetch = Promise.resolve();
  #canPrefetch = true;

  constructor({ name, cells, add_cells, files = [] }, python, host, root) {
    Object.assign(this, { name, python });
    this.#root = root;
    this.#host = host;
    this.#declaredFiles = files.map(({ name, url }) => ({
      name,
      url: new URL(url, location).href,
    }));
    this.#hiddenOutputIds = new Set(cells.filter((cell) => cell.hide_output).map(({ id }) => id));
    const findRoot = ({ id }) =>
      document.getElementById(`cell-${id}`) ?? document.createElement("div");
    const bookCells = cells.map((entry) => this.createCell(entry, findRoot(entry)));
    this.#addedCells = new AddedCells(this, bookCells, add_cells);
    this.cells = this.#addedCells.syncFromStore();
    this.#syncFiles();
    for (const cell of this.cells) cell.output.mountLiveOutputs();
    python.addEventListener("stop", () => this.#handleStop());
    python.addEventListener("state", () => this.#stopOutdatedStep());
    python.addEventListener("output", ({ detail }) => {
      if (!this.#isOutputHidden(this.#step.cell)) this.#step.cell.output.appendToStream(detail);
    });
    store.subscribe(() => this.update());
    addEventListener("pagehide", () => {
      if (python.state === "busy" && this.#hasProvisionalRun) python.stop();
    });
  }

  createCell(entry, root) {
    const cell = new Cell(this, entry, root);
    root.addEventListener("click", ({ target }) => {
      const { action, id } =
        target.closest(".rsa-stale button, .rsa-reassigned button")?.dataset ?? {};
      if (action === "show-cell") this.#host.revealNode(document.getElementById(`cell-${id}`));
      if (action === "run-edits")
        this.run(this.#getCellsThrough(cell).filter((each) => each.isPending));
    });
    root.addEventListener("focusin", () => {
      this.#focusedCell = cell;
      this.#prefetchCells();
    });
    return cell;
  }

  /** Resolves when the saved work has run, or Python has failed to start. */
  async open() {
    if (this.cells.some((cell) => cell.isEdited)) this.python.timeoutMs = INITIAL_RUN_TIMEOUT_MS;
    await this.update();
    this.python.timeoutMs = null;
  }

  addEditors(createEditor) {
    this.#createEditor = createEditor;
    this.update();
  }

  /** Return the host for the live output of `cell` whose index `getIndex()` gives. */
  createLiveHost(cell, getIndex) {
    const responses = new ResponseCache(
      (request) => this.#callPython("respond", cell, getIndex(), request),
      () => this.#computeStamp(cell),
    );
    return {
      ...this.#host,
      call: async (request) => {
        const response = await responses.fetch(request);
        this.#showReassignment(cell, response);
        return response;
      },
      prefetch: (request) => {
        // A reader's own function may have side effects, so it gets only the values that they set.
        if (this.#loop || !this.#canPrefetch || cell.isEdited) return;
        responses.prefetch(request).catch(() => this.#disablePrefetch());
      },
      getEditHash: () => {
        const editedCells = this.#getCellsThrough(cell).filter((each) => each.isEdited);
        const sources = editedCells.map((each) => each.activeSource);
        return sources.length ? computeTextDigest(sources.join("\0")) : "";
      },
    };
  }

  run(cells) {
    if (this.python.state === "failed") return;
    for (const cell of cells) cell.beginProvisionalRun();
    this.python.timeoutMs = null;
    this.#isHalted = false;
    this.#canPrefetch = true;
    this.update();
  }

  /** Synchronise the cells with the store, and resolve when every output is up to date. */
  update() {
    this.cells = this.#addedCells.syncFromStore();
    this.#syncFiles();
    for (const cell of this.cells) cell.syncFromStore();
    if (this.#createEditor) this.#mountEditors();
    this.#renderCells();
    this.#stopOutdatedStep();
    this.#loop ??= this.#runLoop();
    return this.#loop;
  }

  /** Creating an editor forces a layout, so all are created before the first is attached. */
  #mountEditors() {
    const prepareEditor = (cell) =>
      cell.prepareEditor((doc, options) =>
        this.#createEditor(doc, { ...options, inspect: (text) => this.#inspect(cell, text) }),
      );
    for (const cell of this.cells.filter(prepareEditor)) cell.mountEditor();
  }

  #syncFiles() {
    const attachments = getAttachments(this.name);
    const stamp = attachments.map(({ name, digest }) => `${name} ${digest}\0`).join("");
    if (stamp === this.#attachmentStamp) return;
    this.#attachmentStamp = stamp;
    const attached = attachments.map((file) => ({
      name: file.name,
      bytes: decodeAttachment(file),
    }));
    this.python.files = [...this.#declaredFiles, ...attached]; // a later file of one name wins
  }

  #getCellsThrough(cell) {
    return this.cells.slice(0, this.cells.indexOf(cell) + 1);
  }

  #computeStamp(cell) {
    const changedCells = this.#getCellsThrough(cell).filter((each) => each.isEdited || each.seed);
    const parts = changedCells.map(
      ({ id, seed, activeSource }) => `${id} ${seed} ${activeSource}\0`,
    );
    return this.#attachmentStamp + parts.join("");
  }

  #callPython(method, cell, ...args) {
    const program = this.#getCellsThrough(cell).map(toProgramCell);
    this.#executedCount = Math.max(this.#executedCount, program.length);
    return this.python.call(method, program, ...args);
  }

  /** Resolve to the completions at the end of `text`, or to null if Python cannot answer now. */
  async #inspect(cell, text) {
    if (this.python.state === "busy") return null;
    await this.#loop;
    await this.#prefetch;
    if (this.cells.indexOf(cell) >= this.#executedCount) return null;
    return this.#callPython("inspect", cell, text).catch(() => null);
  }

  async #runLoop() {
    this.#root.setAttribute("aria-busy", "true");
    await this.python.ready.catch(() => {});
    while (!this.#isHalted && this.python.state !== "failed") {
      this.#step = this.#findNextStep();
      if (!this.#step) break;
      await this.#executeStep(this.#step).catch(() => {}); // see #handleStop
      this.#renderCells();
    }
    for (const cell of this.cells) cell.endProvisionalRun();
    this.#step = this.#loop = null;
    this.#renderCells();
    this.#root.setAttribute("aria-busy", "false");
    this.#prefetchCells();
  }

  /** Render outputs first, then refresh live outputs. */
  #findNextStep() {
    const steps = this.cells.map((cell) => ({ cell, stamp: this.#computeStamp(cell) }));
    const findStep = (kind, predicate) => {
      const step = steps.find(predicate);
      return step && { ...step, kind };
    };
    // The partial output of a stopped edit stays until that edit is run or reset.
    const isSkipped = (cell) => !cell.isRunnable || (cell.output.isPartial && cell.isPending);
    return (
      findStep("render", ({ cell, stamp }) => !isSkipped(cell) && cell.output.stamp !== stamp) ??
      findStep("refresh", ({ cell, stamp }) => cell.isRunnable && cell.output.needsRefresh(stamp))
    );
  }

  /** Run the remaining cells in the background, so that Run finds their checkpoints. */
  #prefetchCells() {
    this.#prefetch = this.#prefetch.then(async () => {
      while (!this.#loop && !this.#isHalted && this.#canPrefetch) {
        const cell = this.cells[this.#executedCount];
        const isNeeded = this.cells.indexOf(this.#focusedCell) >= this.#executedCount;
        // Altair is a large download, so it waits until a cell that needs it has the focus.
        if (!cell || (!isNeeded && importsAltair(toProgramCell(cell)))) break;
        await this.#callPython("run", cell).catch(() => this.#disablePrefetch());
      }
    });
  }

  /** After a background call is stopped or fails, none is made until the next Run. */
  #disablePrefetch() {
    this.#canPrefetch = false;
  }

  async #executeStep({ kind, cell, stamp }) {
    if (kind === "refresh") return cell.output.refreshLiveOutputs(stamp);
    const result = await this.#callPython("render", cell);
    cell.output.endStream(false);
    if (this.#isStepOutdated) return;
    const isHidden = this.#isOutputHidden(cell);
    this.#showReassignment(cell, isHidden ? {} : result);
    await cell.output.render(isHidden ? [] : result.outputs, stamp, Boolean(result.error));
    if (!this.#isStepOutdated) cell.acceptProvisionalRun();
  }

  #isOutputHidden(cell) {
    return this.#hiddenOutputIds.has(cell.id) && !cell.isEdited;
  }

  /** The book's cells reuse names freely, so only a clash that involves an edit is reported. */
  #showReassignment(cell, { reassignments = [] }) {
    const cause = reassignments.find(({ cellIndex, previousCellIndex }) =>
      [cellIndex, previousCellIndex].some((index) => this.cells[index]?.isEdited),
    );
    if (!cause) return cell.output.setCauseNote([]);
    const { id, root } = this.cells[cause.cellIndex];
    const heading = root.closest("section")?.querySelector("h1, h2, h3, h4");
    const location = heading ? `under “${heading.textContent.replace(/#$/, "")}”` : "above";
    const message = ` was reassigned in a cell ${location}, which may be the cause. Use another name.`;
    cell.output.setCauseNote([
      ["span", {}, ["code", {}, cause.name], message],
      createButtonTree("show-cell", "Show that cell", { "data-id": id }),
    ]);
  }

  get #isStepOutdated() {
    return this.#step && this.#step.stamp !== this.#computeStamp(this.#step.cell);
  }

  get #hasProvisionalRun() {
    return this.cells.some((cell) => cell.provisionalSource !== null);
  }

  /** Stop Python if it is busy with an outdated step, which may be an infinite loop. */
  #stopOutdatedStep() {
    if (this.python.state === "busy" && this.#isStepOutdated) this.python.stop();
  }

  /** Disable the edit on which Python was stopped, so that the other cells can run. */
  #handleStop() {
    this.#executedCount = 0;
    this.#step?.cell.output.endStream(true);
    if (!this.#step || this.#isStepOutdated) return;
    const runningCell = this.cells[this.python.cellIndex];
    const editedCells = this.#getCellsThrough(runningCell).filter((cell) => cell.isEdited);
    let cellsToDisable = editedCells.includes(runningCell) ? [runningCell] : editedCells;
    if (this.#hasProvisionalRun)
      cellsToDisable = editedCells.filter((cell) => cell.provisionalSource !== null).slice(-1);
    this.#isHalted = !cellsToDisable.length;
    for (const cell of cellsToDisable) cell.disableEdit();
  }

  #renderCells() {
    let pendingCell;
    let isBelowEdit = false;
    for (const cell of this.cells) {
      cell.render();
      if (cell.isPending) pendingCell = cell;
      isBelowEdit ||= cell.isEdited;
      cell.output.setStaleNote(...this.#getStaleNote(cell, pendingCell, isBelowEdit));
    }
  }

  #getStaleNote(cell, pendingCell, isBelowEdit) {
    if (!cell.isRunnable) {
      const message = "Made when the book was built, without your edits.";
      return pendingCell || isBelowEdit ? ["stored", message] : [""];
    }
    if (cell.output.isPartial) {
      const isRunning = this.#step?.cell === cell && this.#step.kind === "render";
      return isRunning ? [""] : ["partial", "Output up to when this cell was stopped."];
    }
    if (pendingCell === cell) {
      return cell.wasTyped
        ? ["typed", "Out of date: the code has changed since this ran."]
        : ["loaded", "This code has not been run yet."];
    }
    if (pendingCell) {
      const state = pendingCell.wasStopped ? "did not finish" : "has not been run";
      return [
        "above",
        `Out of date: an edit above ${state}.`,
        createButtonTree("show-cell", "Show it", { "data-id": pendingCell.id }),
        createButtonTree("run-edits", "Run the edits"),
      ];
    }
    const stamp = this.#computeStamp(cell);
    const isCurrent = cell.output.stamp === stamp && cell.output.liveStamp === stamp;
    return isCurrent ? [""] : ["waiting", "Out of date"];
  }
}
