// An explorer: sends its settings to Python, and renders the figure in the response.

import { Settings } from "./settings.js";
import { joinShareGroup } from "./sharing.js";
import { addActionHandlers, renderTrees, setText } from "./view.js";

const STALE_DELAY_MS = 400;
const SHARE_DELAY_MS = 400; // so that only the explorer being dragged redraws during the drag
const EDITS_PARAMETER = "rsa-edited"; // a hash of the edits above the explorer
const ADDED_CELL_NOTICE =
  "This explorer is in a cell that you added, so its link works only for someone who has imported your work.";

export function mountExplorer(root, host) {
  const isInLab = Boolean(host.listen);
  const settings = new Settings(root, applyInput);
  const linkInput = root.querySelector(".rsa-link input");
  const view = root.querySelector(".rsa-view");
  let drawnValues = { ...settings.values };
  let unsentChanges = {};
  let readerChanges = settings.earlyChanges; // these take precedence over a link that is opening
  let showNumbers = false;
  let nextJob = null;
  let jobLoop = null;
  let notice = ""; // shown until the next input
  let shareTimer;

  function getPresetValues({ dataset: { values, name, min, max } }) {
    if (values) return JSON.parse(values);
    const result = host.store.load(`result/${name}`);
    return result === null ? null : { [name]: Math.min(Math.max(result, min), max) };
  }

  function updateSettings(changes, source = null) {
    settings.update(changes, source);
    for (const button of root.querySelectorAll(".rsa-presets button")) {
      const values = getPresetValues(button);
      // A group's selector is ignored: it only chooses which member is visible.
      const isSelector = (name) => Object.keys(values).some((key) => key.startsWith(`${name}.`));
      button.ariaPressed =
        values !== null && Object.keys(settings.findChanges(values)).every(isSelector);
    }
  }

  async function showResponse({ view: tree, values, link, error }) {
    setText(root, ".rsa-error-message", error ?? notice);
    root.classList.toggle("rsa-has-error", Boolean(error));
    if (isInLab && values) updateSettings(values);
    if (error) return;
    drawnValues = values;
    const edits = host.getEditHash?.();
    const query = edits ? `${link}&${EDITS_PARAMETER}=${edits}` : link;
    if (document.activeElement !== linkInput) linkInput.value = host.getFullLink(query, root);
    await renderTrees(view, [tree], host);
  }

  function dimIfStale() {
    root.classList.toggle(
      "rsa-stale-figure",
      Object.keys(settings.findChanges(drawnValues)).length > 0,
    );
  }

  async function runJobs() {
    root.ariaBusy = true;
    while (nextJob) {
      const job = nextJob;
      nextJob = null;
      const staleTimer = setTimeout(dimIfStale, STALE_DELAY_MS);
      await job().catch((error) => showResponse({ error: error.message }));
      clearTimeout(staleTimer);
      root.classList.toggle("rsa-stale-figure", false);
    }
    root.ariaBusy = false;
    jobLoop = null;
    root.dispatchEvent(new CustomEvent("rsa-drawn", { bubbles: true }));
  }

  /** The latest job replaces any that is waiting, so inputs never queue up. */
  function scheduleJob(job) {
    nextJob = job;
    jobLoop ??= runJobs();
    return jobLoop;
  }

  async function redraw() {
    const values = isInLab ? unsentChanges : { ...settings.values };
    unsentChanges = {};
    const response = await host.call({ values, numbers: showNumbers });
    // Python computes the likely next figure while this one is drawn.
    const nextValues = nextJob ? { ...settings.values } : settings.predictValues();
    if (nextValues) host.prefetch?.({ values: nextValues, numbers: showNumbers });
    await showResponse(response);
  }

  function applyInput(changes = {}, source = null, message = "") {
    notice = message;
    for (const record of [unsentChanges, readerChanges]) Object.assign(record, changes);
    updateSettings(changes, source);
    shareChanges(changes);
    return scheduleJob(redraw);
  }

  function applyShared(values) {
    const changes = settings.findChanges(values);
    if (!Object.keys(changes).length) return;
    updateSettings(changes);
    root.ariaBusy = true;
    dimIfStale();
    clearTimeout(shareTimer);
    shareTimer = setTimeout(() => scheduleJob(redraw), SHARE_DELAY_MS);
  }

  async function openLink(link) {
    const response = await host.call({ link, numbers: showNumbers });
    const senderEdits = new URL(link.trim(), location.href).searchParams.get(EDITS_PARAMETER) ?? "";
    const cause = senderEdits
      ? "It was made with edited code"
      : "You have edited the code here or above";
    const isSameCode = senderEdits === (host.getEditHash?.() ?? "");
    const caveat = isSameCode
      ? ""
      : `The link is open. ${cause}, so the sender's figure may differ.`;
    notice = response.error ?? `${response.notice ?? ""} ${caveat}`.trim();
    const values = { ...response.values, ...(isInLab ? {} : readerChanges) };
    updateSettings(values);
    shareChanges(values);
    await (response.error || Object.keys(readerChanges).length ? redraw() : showResponse(response));
  }

  linkInput.addEventListener("keydown", ({ key }) => {
    if (key !== "Enter") return;
    readerChanges = {};
    scheduleJob(() => openLink(linkInput.value));
  });

  addActionHandlers(root, {
    set: (button) => applyInput(getPresetValues(button)),
    recall(button) {
      const { name, min, max } = button.dataset;
      const [result, values] = [host.store.load(`result/${name}`), getPresetValues(button)];
      if (!values)
        return setText(root, ".rsa-error-message", "This browser has no result of yours yet.");
      const message = `Your result is ${result}, but this control runs from ${+min} to ${+max}, so it is set to ${values[name]}.`;
      applyInput(values, null, result === values[name] ? "" : message);
    },
    numbers(button) {
      showNumbers = !showNumbers;
      button.ariaPressed = showNumbers;
      applyInput();
    },
    async link(button) {
      const row = linkInput.closest(".rsa-link");
      row.hidden = !row.hidden;
      button.ariaExpanded = !row.hidden;
      if (row.hidden) return;
      await applyInput({}, null, root.closest(".rsa-added-cell") ? ADDED_CELL_NOTICE : "");
      if (!linkInput.matches(":focus")) linkInput.select();
    },
  });

  /** For export.js. */
  root.requestCsv = async (panel) => {
    const index = [...view.querySelectorAll(".rsa-panel")].indexOf(panel);
    const { csv, error } = await host.call({ values: drawnValues, csv_index: index });
    if (error) throw new Error(error);
    return csv;
  };

  host.listen?.((response) => {
    clearTimeout(shareTimer);
    if (root.dataset.share)
      shareTimer = setTimeout(() => host.call({ share: true }), SHARE_DELAY_MS);
    // A request that is waiting to be sent will get a newer response than this.
    if (nextJob && !nextJob.isRenderOnly) return;
    if (!jobLoop) notice = "";
    scheduleJob(Object.assign(() => showResponse(response), { isRenderOnly: true }));
  });

  // In JupyterLab, the kernel synchronises the group.
  const { sharedValues, shareChanges } = joinShareGroup(
    !isInLab && root.dataset.share,
    root,
    applyShared,
  );
  const restored = isInLab ? null : settings.persistAcrossHistory();
  updateSettings({});
  applyShared({ ...restored, ...sharedValues, ...readerChanges });
  shareChanges({ ...restored, ...readerChanges });

  return {
    // After Back, the settings that the reader left are newer than those of the page's link.
    openLink: (link) => scheduleJob(restored ? redraw : () => openLink(link)),
    refresh: () => (nextJob ? jobLoop : scheduleJob(redraw)),
  };
}
