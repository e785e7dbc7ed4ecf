// The state of the page, and what the pointer and the keys do to it.

// A zoom of 1 fills the window.
const ZOOMS = [1 / 4, 1 / 2, 0.7, 1, 1.5, 2.5, 4, 7, 12, 20];
const PANEL_GAP = 32;
const NARROWEST = 280;
const HINT = "Point at a cell, or use the arrow keys. A click or Enter pins it; Escape clears all.";

/** @type {State} */
const state = {
  byThread: picture.settings.by_thread,
  banks: picture.settings.banks,
  step: NONE,
  phase: NONE,
  zoom: 1,
  selection: null,
  pinned: false,
};

const panels = picture.grids.map((data) => new Panel(new Grid(data), state));
const stepCount = Math.max(...panels.map(({ grid }) => grid.values / grid.width));
const phasedGrids = panels.filter(({ grid }) => grid.data.phases).map(({ grid }) => grid.data);
const phaseCount = Math.max(0, ...phasedGrids.map((data) => data.phases?.length ?? 0));

function readout() {
  const lines = [];
  for (const { title, phases } of phasedGrids) {
    const phase = phases?.[state.phase];
    if (!phase) continue;
    const threads = `T${phase.first_thread}-T${phase.last_thread}`;
    const cost = phase.wavefronts > 1 ? `${phase.wavefronts} wavefronts` : "no conflict";
    lines.push(
      `${title}: phase ${state.phase} is ${threads} in instruction ${phase.instruction}: ${cost}`,
    );
  }
  const selection = state.selection;
  for (const panel of panels) {
    const own = panel === selection?.panel;
    if (selection && selection.held !== NONE) {
      lines.push(panel.grid.describeHeld(selection.held, own ? selection.slot : NONE));
      continue;
    }
    if (!selection || (picture.tile ? !own : !panel.sharesElementsWith(selection.panel))) continue;
    if (own || selection.element !== NONE)
      lines.push(panel.grid.describe(selection.element, own ? selection.slot : NONE));
  }
  return lines.length ? lines.join("\n") + (state.pinned ? "  (pinned)" : "") : HINT;
}

/** @param {string} noun @param {number} index @param {number} count */
function progress(noun, index, count) {
  return index === NONE ? `All ${count} ${noun}s` : `${noun} ${index} of ${count}`;
}

function draw() {
  for (const panel of panels) panel.draw();
  byId("readout").textContent = readout();
  byId("step").textContent = progress("instruction", state.step, stepCount);
  byId("phase").textContent = progress("phase", state.phase, phaseCount);
}

function fillLegend() {
  const legend = byId("legend");
  legend.replaceChildren();
  const kinds = new Set(panels.map(({ grid }) => state.banks && !!(grid.phase ?? grid.numbers)));
  for (const banks of kinds) {
    if (!banks && !panels[0].grid.threads) continue;
    const line = addText(legend, "li", "");
    if (!banks && panels[0].grid.data.has_boxes) {
      line.append("C CTA, B box");
      continue;
    }
    tints.forEach((tint, i) => {
      const swatch = addText(line, "span", banks ? `B${4 * i}-${4 * i + 3}` : `T${i}`);
      swatch.className = "swatch";
      swatch.style.background = tint;
    });
    line.append(banks ? " B bank, P phase" : " modulo 8; T thread, V value");
  }
  for (const { name, symbol, meaning } of marks)
    if (symbol && picture.grids.some((g) => g.element_marks?.[name] ?? g.value_marks?.[name]))
      addText(legend, "li", `${symbol} ${meaning}`);
  for (const note of picture.notes) addText(legend, "li", note);
}

/** The space for each panel. Wide panels are stacked, and others go side by side. */
function panelSpace() {
  const stacked = panels[0].columns > 2 * panels[0].rows;
  const all = byId("panels").clientWidth + PANEL_GAP - 2;
  const beside = stacked ? 1 : Math.max(1, Math.min(panels.length, Math.floor(all / NARROWEST)));
  const top = byId("panels").getBoundingClientRect().top + scrollY;
  const below = byId("legend").offsetHeight + 20 * Math.max(panels.length, 2) + 36;
  const height = (innerHeight - top - below) / Math.ceil(panels.length / beside) - 52;
  return { width: Math.floor(all / beside) - PANEL_GAP, height: Math.max(height, 200) };
}

function layOut() {
  byId("by-thread").setAttribute("aria-pressed", `${state.byThread}`);
  byId("banks").setAttribute("aria-pressed", `${state.banks}`);
  fillLegend();
  const { width, height } = panelSpace();
  for (const panel of panels) {
    panel.resize(width, height);
    panel.scrollTo(panel.selectedIndex());
  }
  draw();
}

/**
 * @param {Panel} panel @param {number} element @param {number} slot
 * @param {boolean} alone whether only this element is followed through a chain, or its whole thread
 * @returns {CellSelection}
 */
function selectionOf(panel, element, slot, alone = false) {
  const { grid } = panel;
  const held = grid.held[slot] ?? NONE;
  const first = grid.threadOf(slot) * grid.values;
  const followed = new Set(
    alone || grid.data.by_address ? [held] : grid.held.subarray(first, first + grid.values),
  );
  followed.delete(NONE);
  return { panel, element, slot, held, followed };
}

/** @param {Panel} panel @param {number} index */
function select(panel, index) {
  state.selection = null; // so that the cell shows its own first slot
  if (index !== NONE) {
    const { element, slot } = panel.cellAt(index);
    state.selection = selectionOf(panel, element, slot);
  }
}

/** @param {Panel} panel @param {number} index */
function reveal(panel, index) {
  select(panel, index);
  for (const each of panels) each.scrollTo(each.selectedIndex());
}

/**
 * Steps through NONE, 0 .. count - 1, and wraps around.
 * @param {number} at @param {number} by @param {number} count
 */
function cycle(at, by, count) {
  return ((at + by + count + 2) % (count + 1)) - 1;
}

function revealStep() {
  for (const panel of panels) {
    const slot = panel.grid.element.findIndex(
      (element, s) => element !== NONE && panel.isInStep(s),
    );
    if (slot !== NONE) panel.scrollTo(panel.byThread ? slot : panel.grid.element[slot]);
  }
  draw();
}

/** @param {number} by */
function stepInstruction(by) {
  state.step = cycle(state.step, by, stepCount);
  state.phase = NONE;
  revealStep();
}

/**
 * Steps through the phases, within the current instruction if there is one.
 * @param {number} by
 */
function stepPhase(by) {
  const instructionOf = () => phasedGrids[0]?.phases?.[state.phase]?.instruction ?? state.step;
  do state.phase = cycle(state.phase, by, phaseCount);
  while (state.step !== NONE && instructionOf() !== state.step);
  revealStep();
}

/** @param {number} by */
function zoom(by) {
  state.zoom = ZOOMS[ZOOMS.indexOf(state.zoom) + by] ?? state.zoom;
  layOut();
}

/** @param {"byThread"|"banks"} setting */
function toggle(setting) {
  state[setting] = !state[setting];
  layOut();
}

/** @type {[id: string, keys: string, act: () => void][]} */
const ACTIONS = [
  ["by-thread", "t", () => toggle("byThread")],
  ["banks", "b", () => toggle("banks")],
  ["step-back", "[", () => stepInstruction(-1)],
  ["step-on", "]", () => stepInstruction(1)],
  ["phase-back", ",", () => stepPhase(-1)],
  ["phase-on", ".", () => stepPhase(1)],
  ["zoom-out", "-", () => zoom(-1)],
  ["zoom-in", "+=", () => zoom(1)],
];

/** @type {Record<string, [rows: number, columns: number]>} */
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @param {Panel} panel @param {[number, number]} move */
function moveIn(panel, [down, across]) {
  const index = panel.selectedIndex();
  const clamp = (/** @type {number} */ i, /** @type {number} */ count) =>
    Math.max(0, Math.min(i, count - 1));
  const row = clamp(Math.floor(index / panel.columns) + down, panel.rows);
  const column = clamp((index % panel.columns) + across, panel.columns);
  reveal(panel, index === NONE ? 0 : row * panel.columns + column);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const focused = panels.find(({ viewport }) => viewport === document.activeElement);
  const action = ACTIONS.find(([, keys]) => event.key.length === 1 && keys.includes(event.key));
  if (action) {
    if (!byId(action[0]).closest("[hidden]")) action[2]();
  } else if (event.key in MOVES) {
    const panel = focused ?? state.selection?.panel ?? panels[0];
    panel.viewport.focus();
    moveIn(panel, MOVES[event.key]);
  } else if (focused && (event.key === "Enter" || event.key === " ")) {
    state.pinned = !state.pinned && state.selection !== null;
  } else if (event.key === "Escape") {
    Object.assign(state, { selection: null, pinned: false, step: NONE, phase: NONE });
  } else {
    return;
  }
  event.preventDefault();
  draw();
}

/** @param {Panel} panel */
function listenTo(panel) {
  /** @param {number} index */
  const hover = (index) => {
    const same = state.selection?.panel === panel && index === panel.selectedIndex();
    if (state.pinned || same) return;
    select(panel, index);
    for (const other of panels) if (other !== panel) other.scrollTo(other.selectedIndex());
    draw();
  };
  panel.canvas.addEventListener("mousemove", (event) => hover(panel.indexAt(event)));
  panel.canvas.addEventListener("mouseleave", () => hover(NONE));
  panel.canvas.addEventListener("click", (event) => {
    const index = panel.indexAt(event);
    const again =
      state.pinned && state.selection?.panel === panel && index === panel.selectedIndex();
    state.pinned = index !== NONE && !again;
    reveal(panel, index);
    draw();
  });
}

/** Pins what --element or --thread asked about. */
function pinQueried() {
  const { element, thread } = picture.settings;
  // A chain follows the elements that a thread has in its last registers.
  const registers = panels.filter(({ grid }) => picture.tile && grid.data.space === "registers");
  for (const panel of element ? panels : [...registers.reverse(), ...panels]) {
    const { grid } = panel;
    const row = (element?.[0] ?? NONE) - (grid.data.first_row ?? 0);
    const column = (element?.[1] ?? NONE) - (grid.data.first_column ?? 0);
    if (row >= 0 && row < grid.rows && column >= 0 && column < grid.columns) {
      const index = row * grid.columns + column;
      state.selection ??= selectionOf(panel, index, grid.firstSlot[index], true);
    } else if (!element && thread !== undefined && thread < grid.threads) {
      const slot = thread * grid.values;
      state.selection ??= selectionOf(panel, grid.element[slot], slot);
    }
  }
  state.pinned = state.selection !== null;
}

byId("title").textContent = picture.title;
byId("title").title = picture.title;
byId("subtitle").textContent = picture.subtitle ?? "";
for (const finding of picture.findings) addText(byId("findings"), "li", finding);
byId("by-thread").hidden = !panels[0].grid.threads;
byId("banks").hidden = !phaseCount && !panels[0].grid.hasOffsets;
byId("steps").hidden = stepCount <= 1;
byId("phases").hidden = !phaseCount;
for (const [id, , act] of ACTIONS) byId(id).addEventListener("click", act);
for (const panel of panels) {
  byId("panels").append(panel.section);
  listenTo(panel);
}
addEventListener("keydown", onKey);
addEventListener("resize", layOut);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
pinQueried();
layOut();
for (const panel of panels) {
  // The start of a marked part is scrolled to last, so that it is in view if not all of it fits.
  const inPart = panel.grid.part?.map((index) => index !== null) ?? [];
  const ends = state.pinned ? [] : [inPart.lastIndexOf(true), inPart.indexOf(true)];
  for (const index of ends) panel.scrollTo(index);
}
draw();
