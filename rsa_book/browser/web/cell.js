// One code cell: its editor, which follows the saved edit, and its toolbar.

import { createDomElement } from "./download.js";
import { Output } from "./output.js";
import { store } from "./site-store.js";
import { SAVE_FAILED_MESSAGE } from "./store.js";
import { addActionHandlers, renderTrees, setText } from "./view.js";
import { createButtonTree } from "./work.js";

const KEY_HELP = "Shift+Enter runs. Tab completes or indents; Escape, then Tab, leaves.";
const STOPPED_MESSAGE =
  "Stopped: this edit did not finish, here or in a cell that uses it. Look for an endless loop.";
const BASE_CHANGED_MESSAGE =
  "The book has changed this cell since you edited it, and the cells below may need the change.";
const BASE_UNKNOWN_MESSAGE =
  "You made this edit in an earlier version of the book, so the book's code may have changed.";

export class Cell {
  /** The source that the reader has just run, until every cell below has run with it. */
  provisionalSource = null;
  /** Changes with each Run, so that random numbers are drawn afresh then and only then. */
  seed = 0;
  /** Whether the current source was typed in this editor, rather than loaded from the store. */
  wasTyped = false;
  #notebook;
  #bookSource;
  #onRemove;
  #edit = null;
  #editor;
  #toolbar;
  #printView;
  #baseNotice;
  #isRunning = false;
  #run = () => this.#notebook.run([this]);

  /** An added cell has `onRemove`. A cell that cannot run in the page has no `source`. */
  constructor(notebook, { id, key, source, onRemove }, root) {
    Object.assign(this, { id, key, root, isRunnable: source !== undefined });
    this.#notebook = notebook;
    this.#onRemove = onRemove;
    // Python is given the values that such a cell stored, in place of its source.
    const values = root.querySelector(".rsa-values")?.dataset.json ?? "{}";
    this.#bookSource = source ?? { values };
    this.output = new Output(root, (index) => notebook.createLiveHost(this, index));
    this.syncFromStore();
  }

  get isEditable() {
    return this.root.matches(".rsa-cell");
  }

  /** The editor's text. */
  get source() {
    return this.#edit?.source ?? this.#bookSource;
  }

  /** The last source that the reader ran to a result or an error. Only this runs automatically. */
  get acceptedSource() {
    return this.#edit?.untrusted ? this.#bookSource : (this.#edit?.accepted ?? this.#bookSource);
  }

  /** What Python is given for this cell. */
  get activeSource() {
    return this.provisionalSource ?? this.acceptedSource;
  }

  get isPending() {
    return this.source !== this.activeSource;
  }

  get isEdited() {
    return this.activeSource !== this.#bookSource;
  }

  get wasStopped() {
    return this.isPending && Boolean(this.#edit?.stopped);
  }

  /** Why the edit may predate the book's current code, or "" if it does not. */
  get #baseMessage() {
    const isCurrent = [this.source, this.#edit?.base].includes(this.#bookSource);
    if (isCurrent || this.#onRemove) return "";
    return this.#edit.base === undefined ? BASE_UNKNOWN_MESSAGE : BASE_CHANGED_MESSAGE;
  }

  get hasChangedBase() {
    return this.#baseMessage === BASE_CHANGED_MESSAGE;
  }

  syncFromStore() {
    const previousSource = this.source;
    this.#edit = this.isEditable ? store.load(this.key) : null;
    if (this.source === previousSource) return;
    this.#editor?.load(this.source);
    this.wasTyped = false;
    this.endProvisionalRun();
  }

  /** Save `changes` over the stored edit. A field whose value is undefined is removed. */
  #saveEdit(changes) {
    const stored = store.load(this.key);
    const edit = { ...stored, source: this.source, stopped: undefined, ...changes };
    if (edit.accepted === this.#bookSource) edit.accepted = undefined;
    const isBookCode = edit.source === this.#bookSource && !this.#onRemove;
    if (isBookCode || (!stored && !this.#onRemove)) edit.base = this.#bookSource;
    this.#edit = isBookCode && (edit.accepted === undefined || edit.untrusted) ? null : edit;
    if (JSON.stringify(stored) !== JSON.stringify(this.#edit)) store.save(this.key, this.#edit);
  }

  beginProvisionalRun() {
    this.syncFromStore();
    this.provisionalSource = this.source;
    this.seed = Math.random();
    this.#isRunning = true;
  }

  /** Record that the provisional source ran to a result or an error. */
  acceptProvisionalRun() {
    this.syncFromStore();
    if (!this.#isRunning) return;
    this.#isRunning = false;
    this.#saveEdit({ accepted: this.provisionalSource, untrusted: undefined });
  }

  endProvisionalRun() {
    this.provisionalSource = null;
    this.#isRunning = false;
  }

  /** Keep the edit's text, but do not run it automatically. */
  disableEdit() {
    this.syncFromStore();
    this.endProvisionalRun();
    this.#saveEdit({ accepted: undefined, untrusted: undefined, stopped: true });
  }

  #getStatus() {
    if (this.#isRunning) return "Running…";
    if (store.isUnsaved(this.key)) return SAVE_FAILED_MESSAGE;
    if (this.wasStopped) return STOPPED_MESSAGE;
    if (this.isPending) return "Edited, and not yet run";
    return this.isEdited && !this.#onRemove ? "Edited" : "";
  }

  render() {
    if (!this.#toolbar) return;
    this.root.setAttribute("aria-busy", this.#isRunning);
    setText(this.#toolbar, ".rsa-status", this.#getStatus());
    const undoLabel = this.#edit ? "Swap with earlier edit" : "Undo reset";
    setText(this.#toolbar, "[data-action=undo]", undoLabel);
    const visibility = {
      stop: this.#isRunning,
      reset: this.#edit && !this.#onRemove,
      undo: store.canUndo(this.key),
      remove: this.#onRemove,
    };
    for (const [action, isVisible] of Object.entries(visibility)) {
      this.#toolbar.querySelector(`[data-action=${action}]`).hidden = !isVisible;
    }
    // Until there is an edit, the print view keeps the build's highlighted code.
    if (this.#edit || !this.#printView.querySelector(".highlight")) {
      renderTrees(this.#printView, [["pre", {}, this.source]]);
    }
    this.#renderBaseNotice();
  }

  #renderBaseNotice() {
    const message = this.#baseMessage;
    if (!message) return this.#baseNotice.remove();
    if (this.#baseNotice.isConnected && this.#baseNotice.firstChild.textContent === message) return;
    renderTrees(this.#baseNotice, [
      ["p", {}, message],
      [
        "details",
        this.hasChangedBase ? { open: "" } : {},
        ["summary", {}, "The book's current code"],
        ["pre", { tabindex: 0 }, this.#bookSource],
      ],
      [
        "div",
        { class: "rsa-toolbar" },
        createButtonTree("useBookCode", "Use the book's code"),
        createButtonTree("keepEdit", "Keep my edit"),
      ],
    ]);
    this.root.prepend(this.#baseNotice);
  }

  #reset() {
    const edit = store.load(this.key);
    this.endProvisionalRun();
    // The book's own source needs no undo step.
    if (edit?.source === this.#bookSource) store.save(this.key, null);
    else store.saveWithUndo(this.key, { [this.key]: null });
    this.#focusRunButton();
  }

  #focusRunButton() {
    this.#toolbar.querySelector("[data-action=run]").focus();
  }

  /** Create the editor, without changing the page. Returns whether it needs `mountEditor`. */
  prepareEditor(createEditor) {
    if (this.#editor || !this.isEditable) return false;
    const onChange = (source) => {
      this.wasTyped = true;
      this.#saveEdit({ source });
    };
    const options = { onRun: this.#run, onChange, keyboardHelp: KEY_HELP };
    this.#editor = createEditor(this.source, options);
    return true;
  }

  mountEditor() {
    const input = this.root.querySelector(".cell_input");
    // The editor renders only the lines near the viewport, so it cannot be printed.
    const printView = { className: "rsa-print-source" };
    this.#printView = createDomElement("div", printView, ...input.childNodes);
    this.#toolbar = createDomElement("div", { className: "rsa-toolbar" });
    input.append(this.#editor.element, this.#toolbar, this.#printView);
    renderTrees(this.#toolbar, [
      createButtonTree("run", "Run"),
      createButtonTree("stop", "Stop"),
      ["span", { class: "rsa-status", role: "status" }],
      ["span", { class: "rsa-keys" }, KEY_HELP],
      createButtonTree("undo", "Undo reset"),
      createButtonTree("reset", "Reset code"),
      createButtonTree("remove", "Remove cell"),
    ]);
    addActionHandlers(this.#toolbar, {
      run: this.#run,
      stop: () => this.#notebook.python.stop(),
      undo: () => store.undo(this.key),
      reset: () => this.#reset(),
      remove: this.#onRemove,
    });
    this.#baseNotice = createDomElement("div", { className: "rsa-base-notice" });
    addActionHandlers(this.#baseNotice, {
      useBookCode: () => this.#reset(),
      keepEdit: () => {
        store.save(this.key, { ...store.load(this.key), base: this.#bookSource });
        this.#focusRunButton();
      },
    });
  }

  focus() {
    this.#editor?.focus();
  }
}
