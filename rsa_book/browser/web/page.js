// A live page's entry point: its cells, its panels, the Python status indicator, and deep links.

import { createAttachmentPanel } from "./attachments.js";
import { createDomElement } from "./download.js";
import { mountLiveOutput } from "./mount.js";
import { Notebook } from "./notebook.js";
import { addWorkToDownload } from "./notebook-download.js";
import { mountNotices } from "./notices.js";
import { configElement, pageConfig, runtimeUrl } from "./page-config.js";
import { Python } from "./python.js";
import { store } from "./site-store.js";

const python = new Python(runtimeUrl);
const statusIndicator = document.querySelector(".rsa-status-indicator");
const explorers = [...document.querySelectorAll(".rsa-explorer")];

function renderPythonState() {
  document.documentElement.dataset.python = python.state;
  statusIndicator.querySelector("span").textContent = python.message;
  statusIndicator.querySelector("button").hidden = python.state !== "busy";
}
python.addEventListener("state", renderPythonState);
statusIndicator.querySelector("button").addEventListener("click", () => python.stop());
renderPythonState();

/** Expand any <details> around or inside `node`, and scroll its top into view. */
function revealNode(node) {
  for (const details of document.querySelectorAll("article details")) {
    if (details.contains(node) || node.contains(details)) details.open = true;
  }
  node.scrollIntoView({ block: "start", behavior: "instant" });
}

let vegaImport; // each call of import() waits for a new task, and so may miss a frame
const host = {
  store,
  loadVega: () => (vegaImport ??= import(`${runtimeUrl}vega.js`)),
  getFullLink: (query, root) => new URL(`${query}#${root.closest(".cell").id}`, location.href).href,
  revealNode,
};
const notebook = new Notebook(pageConfig, python, host, configElement);
const workPanels = [...document.querySelectorAll(".rsa-work")];
for (const panel of workPanels) mountLiveOutput(panel, host);
workPanels.at(-1).id = "rsa-work";
workPanels.at(-1).before(createAttachmentPanel(pageConfig.name));
addWorkToDownload(document.querySelector(".rsa-download a[download]"));
mountNotices(notebook);

const linkedName = new URLSearchParams(location.search).get("explorer");

function findLinkedExplorer() {
  const linkedCell = notebook.cells.find(({ id }) => location.hash === `#cell-${id}`);
  const candidates = [linkedCell, ...notebook.cells];
  return candidates.map((cell) => cell?.output.findExplorer(linkedName)).find(Boolean);
}

function revealLinkedCell() {
  const root =
    location.hash.startsWith("#cell-") && document.getElementById(location.hash.slice(1));
  if (root) revealNode(root);
}

function revealLinkedExplorer() {
  const explorer = findLinkedExplorer();
  if (explorer) revealNode(explorer.node);
}

function openExplorerLink() {
  const explorer = findLinkedExplorer();
  if (explorer) return explorer.live.openLink(location.search);
  const movedId = location.hash.replace("#cell-", "");
  if (Object.hasOwn(pageConfig.moved_cells, movedId)) {
    const url = new URL(pageConfig.moved_cells[movedId], location.href);
    return location.replace(Object.assign(url, { search: location.search }));
  }
  const cause = location.hash.includes("+")
    ? "It was made in a cell that the sender added. Ask for their exported work, and import it."
    : "It may come from edited code, or from another edition of the book.";
  const message = `This link was not used. It is for an explorer called “${linkedName}”, and this page has none. ${cause}`;
  const notice = createDomElement("p", { className: "rsa-notice", role: "alert" }, message);
  document.querySelector(".rsa-work-notices").before(notice);
  revealNode(notice);
}

addEventListener("hashchange", revealLinkedCell);
const editorsAdded = import(`${runtimeUrl}editor.js`).then(
  ({ createEditor }) => {
    notebook.addEditors(createEditor);
    if (linkedName) revealLinkedExplorer();
    else revealLinkedCell();
  },
  () => dispatchEvent(new Event("rsa-load-error")),
);

for (const explorer of explorers) explorer.setAttribute("aria-busy", "true");
// Vega only draws Python's responses, so it does not compete with Python's start-up.
if (explorers.length) python.ready.then(host.loadVega, () => {});
// The reader's saved code may change the linked explorer, or be what creates it.
const isLinkDeferred = linkedName && notebook.cells.some((cell) => cell.isEdited);
if (linkedName && !isLinkDeferred) openExplorerLink();
await Promise.allSettled([notebook.open(), editorsAdded]);
if (isLinkDeferred) {
  revealLinkedExplorer();
  openExplorerLink();
}
const redrawingExplorer = isLinkDeferred && findLinkedExplorer()?.node;
for (const explorer of explorers) {
  if (explorer !== redrawingExplorer) explorer.setAttribute("aria-busy", "false");
}
document.documentElement.dataset.settled = "";
