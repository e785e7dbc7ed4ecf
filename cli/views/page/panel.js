// One grid on a canvas. Only the cells in view are drawn, so a large grid is as fast as a small one.

/**
 * @typedef {{panel: Panel, element: number, slot: number, held: number,
 *   followed: Set<number>}} CellSelection
 *   In a chain, `held` is what the slot holds, and `followed` is all that its thread holds.
 * @typedef {{byThread: boolean, banks: boolean, step: number, phase: number, zoom: number,
 *   selection: CellSelection|null, pinned: boolean}} State
 * @typedef {{slot: number, element: number, highlighted: boolean}} Cell
 * @typedef {{label: string, key: string, colour: string, x: number, y: number,
 *   count: number}} Run
 * @typedef {ReturnType<typeof themeColours>} Theme
 */

const { tints } = picture.settings;
const TWO_LINES = 24; // the least height of a cell that has both its labels
const ONE_LINE = 10; // and of one that has a label at all
const TALLEST = 96;
const LEAST_FONT = 7;
const CHARACTER = 0.62; // the width of one, in ems
const SCROLL_BAR = 18;
const LEFT_AXIS = 40;
const TOP_AXIS = 18;
const TEXT_ON_TINT = "#16191d";

/** The colours of page.css, which follow the viewer's theme. */
function themeColours() {
  const style = getComputedStyle(document.body);
  const get = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
  return {
    background: get("background"),
    text: get("text"),
    muted: get("muted"),
    line: get("line"),
    fault: get("fault"),
    font: get("code"),
  };
}

// biome-ignore lint/correctness/noUnusedVariables: page.js uses it
class Panel {
  /**
   * @param {Grid} grid
   * @param {State} state
   */
  constructor(grid, state) {
    this.grid = grid;
    this.state = state;
    this.section = document.createElement("section");
    addText(this.section, "h2", grid.data.title);
    addText(this.section, "code", grid.data.detail ?? "").className = "muted";
    this.viewport = addText(this.section, "div", "");
    this.viewport.className = "viewport";
    this.viewport.tabIndex = 0;
    this.viewport.setAttribute("role", "application");
    this.viewport.setAttribute("aria-label", `${grid.data.title} map; arrow keys move`);
    this.extent = addText(this.viewport, "div", "");
    this.canvas = this.extent.appendChild(document.createElement("canvas"));
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.viewport.addEventListener("scroll", () => this.draw());
    const symbol = grid.part ? 1 : 0; // room for a mark
    const labels = grid.numbers ?? [`T${grid.threads - 1}`, `V${grid.values - 1}*`];
    this.longestLabel = labels.reduce(
      (/** @type {number} */ most, label) => Math.max(most, `${label}`.length + symbol),
      3,
    );
    this.cell = { width: 1, height: 1 };
    this.scroll = { x: 0, y: 0 }; // as last drawn
  }

  get byThread() {
    return this.state.byThread && this.grid.threads > 0;
  }

  get rows() {
    return this.byThread ? this.grid.threads : this.grid.rows;
  }

  get columns() {
    return this.byThread ? this.grid.values : this.grid.columns;
  }

  /** Cells show coordinates in the view by thread, and where a chain misplaces them. */
  get labelLength() {
    const coordinate = `${this.grid.rows - 1},${this.grid.columns - 1}x`;
    return Math.max(this.longestLabel, this.byThread || picture.tile ? coordinate.length : 0);
  }

  /** The least width of a cell that has its labels. */
  get labelWidth() {
    return this.labelLength * CHARACTER * 8.5 + 5;
  }

  get isLabelled() {
    return this.cell.height >= TWO_LINES && this.cell.width >= this.labelWidth;
  }

  /** The least width at which a cell has both its labels on one line. */
  get lineWidth() {
    return 1.5 * this.labelWidth;
  }

  /**
   * The cell with which the grid fills this space. It is larger if a little scrolling then gives
   * each cell its labels, or each row a line of them.
   * @param {number} mostWidth @param {number} mostHeight
   */
  fittedCell(mostWidth, mostHeight) {
    const across = (mostWidth - LEFT_AXIS - SCROLL_BAR) / this.columns;
    const down = (mostHeight - TOP_AXIS - SCROLL_BAR) / this.rows;
    const labelled = across >= this.labelWidth / 1.25 && down >= TWO_LINES / 1.5;
    const width = labelled ? Math.max(across, this.labelWidth) : Math.max(across, 2);
    const least = labelled ? TWO_LINES : down >= ONE_LINE / 5 && width >= 4 ? ONE_LINE : 2;
    const height = Math.max(least, Math.min(down, TALLEST, 2 * width));
    return { width: Math.min(width, Math.max(3 * height, this.lineWidth)), height };
  }

  /**
   * @param {number} mostWidth
   * @param {number} mostHeight
   */
  resize(mostWidth, mostHeight) {
    const fitted = this.fittedCell(mostWidth, mostHeight);
    const scaled = (/** @type {number} */ length) => Math.max(2, length * this.state.zoom);
    this.cell = { width: scaled(fitted.width), height: scaled(fitted.height) };
    const width = Math.ceil(LEFT_AXIS + this.columns * this.cell.width + 2);
    const height = Math.ceil(TOP_AXIS + this.rows * this.cell.height + 2);
    this.section.style.maxWidth = `${mostWidth}px`;
    this.extent.style.cssText = `width:${width}px;height:${height}px`;
    this.viewport.style.cssText = `max-width:${mostWidth}px;max-height:${mostHeight}px`;
    const { clientWidth, clientHeight } = this.viewport;
    this.canvas.style.cssText = `width:${clientWidth}px;height:${clientHeight}px`;
    this.canvas.width = clientWidth * devicePixelRatio;
    this.canvas.height = clientHeight * devicePixelRatio;
  }

  /**
   * The top left corner of a cell on the canvas.
   * @param {number} index
   */
  cornerOf(index) {
    const { width, height } = this.cell;
    return {
      x: LEFT_AXIS + Math.round((index % this.columns) * width) - this.scroll.x,
      y: TOP_AXIS + Math.round(Math.floor(index / this.columns) * height) - this.scroll.y,
    };
  }

  /**
   * The index of the cell under the pointer, or NONE.
   * @param {MouseEvent} event
   */
  indexAt(event) {
    const { width, height } = this.cell;
    const box = this.canvas.getBoundingClientRect();
    const x = event.clientX - box.left - LEFT_AXIS;
    const y = event.clientY - box.top - TOP_AXIS;
    const column = Math.floor((x + this.viewport.scrollLeft) / width);
    const row = Math.floor((y + this.viewport.scrollTop) / height);
    const inside = x >= 0 && y >= 0 && row < this.rows && column < this.columns;
    return inside ? row * this.columns + column : NONE;
  }

  /**
   * Whether an element of another panel is the same element here.
   * @param {Panel} other
   */
  sharesElementsWith(other) {
    const alike = other.grid.rows === this.grid.rows && other.grid.columns === this.grid.columns;
    return other === this || (alike && !picture.settings.product);
  }

  /** The index of the selected cell in this panel, or NONE. */
  selectedIndex() {
    const selection = this.state.selection;
    if (selection && picture.tile && selection.panel !== this) {
      const slot = selection.held === NONE ? NONE : this.grid.held.indexOf(selection.held);
      return this.byThread || slot === NONE ? slot : this.grid.element[slot];
    }
    if (!selection || !this.sharesElementsWith(selection.panel)) return NONE;
    if (!this.byThread) return selection.element;
    if (selection.panel === this) return selection.slot;
    return selection.element === NONE ? NONE : this.grid.firstSlot[selection.element];
  }

  /** @param {number} index */
  scrollTo(index) {
    if (index === NONE) return;
    this.scroll = { x: this.viewport.scrollLeft, y: this.viewport.scrollTop };
    const { x, y } = this.cornerOf(index);
    const { width, height } = this.cell;
    const { clientWidth, clientHeight } = this.viewport;
    this.viewport.scrollBy(
      Math.min(0, x - LEFT_AXIS) + Math.max(0, x + width - clientWidth),
      Math.min(0, y - TOP_AXIS) + Math.max(0, y + height - clientHeight),
    );
  }

  /**
   * Whether a slot is in the current instruction and the current phase.
   * @param {number} slot
   */
  isInStep(slot) {
    const { grid, state } = this;
    if (state.step !== NONE && grid.stepOf(slot) !== state.step) return false;
    return state.phase === NONE || !grid.phase || grid.phase[slot] === state.phase;
  }

  /**
   * Whether a slot belongs to the selected thread. A chain's other storages show where that
   * thread's elements are.
   * @param {number} slot
   */
  isSelected(slot) {
    const selection = this.state.selection;
    if (!selection || selection.slot === NONE) return true;
    const { panel, followed } = selection;
    if (picture.tile && (panel !== this || this.grid.data.by_address))
      return followed.has(this.grid.held[slot]);
    return this.grid.threadOf(slot) === panel.grid.threadOf(selection.slot);
  }

  /**
   * Of the slots that hold an element, a highlighted one is shown if there is one.
   * @param {number} index
   * @returns {Cell}
   */
  cellAt(index) {
    const { grid } = this;
    const first = this.byThread ? index : grid.firstSlot[index];
    const element = this.byThread ? grid.element[index] : index;
    for (let slot = first; slot !== NONE; slot = this.byThread ? NONE : grid.nextSlot[slot]) {
      if (this.isInStep(slot) && this.isSelected(slot)) return { slot, element, highlighted: true };
    }
    return { slot: first, element, highlighted: first === NONE && grid.part?.[index] !== null };
  }

  /**
   * The tint, the mark and the two labels of a cell.
   * @param {Cell} cell
   */
  appearanceOf({ slot, element }) {
    const { grid, state } = this;
    const number = grid.numbers?.[element];
    const offset = number ?? ((grid.phase?.[slot] ?? null) === null ? null : grid.offsets?.[slot]);
    let mark = this.byThread ? grid.slotMark[slot] : grid.elementMark[element];
    if (state.banks && offset !== null && offset !== undefined) {
      const bank = grid.bankOf(offset);
      if (grid.conflicts.has(slot)) mark = Math.max(mark, CONFLICT);
      return {
        tint: bank >> 2,
        mark,
        label: `B${bank}`,
        sublabel: grid.phase ? `P${grid.phase[slot]}` : "",
      };
    }
    if (number !== undefined) return { mark, ...this.numberAppearance(element, `${number}`) };
    if (slot === NONE) return { tint: NONE, mark, label: "", sublabel: "" };
    const thread = grid.threadOf(slot);
    const address = grid.data.by_address ? Number(grid.offsets?.[slot] ?? 0) : null;
    const issuer = grid.data.has_boxes ? Math.floor(slot / grid.width) : thread;
    const group = address === null ? issuer : (address * grid.bits) >>> 7;
    const tint = grid.isIdle(slot) ? NONE : group % tints.length;
    if (grid.slotMark[slot] === MISPLACED)
      return { tint, mark, label: heldText(grid.held[slot]), sublabel: "" };
    if (address !== null && !this.byThread)
      return { tint, mark, label: `@${address}`, sublabel: "" };
    if (!this.byThread && grid.data.has_boxes)
      return { tint, mark, label: `C${thread} B${grid.stepOf(slot)}`, sublabel: "" };
    if (!this.byThread)
      return { tint, mark, label: `T${thread}`, sublabel: `V${slot % grid.values}` };
    return { tint, mark, label: element === NONE ? "" : grid.coordinateOf(element), sublabel: "" };
  }

  /**
   * A marked part has one tint. Otherwise the tint follows the offset, or the first coordinate.
   * @param {number} element @param {string} label
   */
  numberAppearance(element, label) {
    const { part, data, elementMark } = this.grid;
    const index = part?.[element] ?? null;
    const lead = /^\(*(-?\d+)/.exec(label)?.[1];
    let tint = lead ? Number((BigInt(lead) >> BigInt(picture.settings.run_bits)) & 7n) : NONE;
    if (part) tint = index === null ? NONE : (data.thread ?? 0) % tints.length;
    if (elementMark[element] === GUARDED) tint = NONE;
    if (index === null || data.thread === undefined) return { tint, label, sublabel: "" };
    return { tint, label: `T${data.thread}`, sublabel: `V${index}` };
  }

  /**
   * Cells too small for labels show faults by colour, and dim every other group of eight threads.
   * @param {number} index @param {boolean} selected @param {Theme} theme
   * @returns {Run} the label that it would have as a run by itself
   */
  drawCell(index, selected, theme) {
    const { context, isLabelled } = this;
    const cell = this.cellAt(index);
    const { tint, mark, label, sublabel } = this.appearanceOf(cell);
    const { x, y } = this.cornerOf(index);
    if (mark === ABSENT) return { label: "", key: "", colour: "", x, y, count: 1 };
    const { fault, symbol } = marks[mark];
    const highlighted = cell.highlighted || selected;
    const gap = isLabelled ? 2 : 1;
    const width = Math.ceil(this.cell.width) - (this.cell.width < 12 ? 0 : gap);
    const height = Math.ceil(this.cell.height) - (this.cell.height < 6 ? 0 : gap);
    const isWide = this.cell.width >= this.lineWidth && this.cell.height >= ONE_LINE;
    const odd =
      !isLabelled && !isWide && !this.state.banks && this.grid.threadOf(cell.slot) & tints.length;
    const dimmed = this.grid.part ? 0.6 : 0.2; // the tensor around a part stays in view
    context.globalAlpha =
      (highlighted ? 1 : dimmed) * (tint === NONE && !fault ? 0.4 : odd ? 0.7 : 1);
    context.fillStyle = fault && !isLabelled ? theme.fault : (tints[tint] ?? theme.line);
    context.clearRect(x, y, width + gap, height + gap);
    context.fillRect(x, y, width, height);
    const onTint = fault && !isLabelled ? theme.background : TEXT_ON_TINT;
    const colour = highlighted && tint !== NONE ? onTint : theme.muted;
    if (!isLabelled && isWide)
      return { label: label + sublabel + symbol, key: `${index}`, colour, x, y, count: 1 };
    // A chain's labels may differ along a vector. It then gets that of its first element.
    const key = picture.tile ? `${this.grid.threadOf(cell.slot)} ${tint} ${mark}` : label;
    if (!isLabelled) return { label, key, colour, x, y, count: 1 };
    context.globalAlpha = 1;
    context.fillStyle = colour;
    const lines = sublabel ? [label, sublabel + symbol] : [label + symbol];
    for (const [i, text] of lines.entries())
      context.fillText(text, x + width / 2, y + height * (0.73 + 0.42 * i - 0.21 * lines.length));
    if (highlighted && fault) this.outline(x + 1, y + 1, width - 2, height - 2, theme.fault, 2);
    return { label: "", key: "", colour, x, y, count: 1 };
  }

  get fontSize() {
    const { width, height } = this.cell;
    const fitting = (width - 5) / (this.labelLength * CHARACTER);
    if (this.isLabelled) return Math.min(height * 0.37, fitting, 22);
    return Math.min(height - 1.5, Math.max(this.grid.numbers ? fitting : 9, LEAST_FONT), 11);
  }

  /**
   * Neighbours in a row that are too small for labels share one, if they are alike. A thread's
   * letter is left out where only its number fits.
   * @param {Run[]} cells
   */
  drawRuns(cells) {
    const { context, cell, fontSize } = this;
    context.globalAlpha = 1;
    for (let first = 0; first < cells.length; first += cells[first].count) {
      const run = cells[first];
      while (cells[first + run.count]?.key === run.key) run.count++;
      const width = run.count * cell.width;
      const fits = (/** @type {string} */ text) => text.length * CHARACTER * fontSize <= width;
      const text = [run.label, run.label.replace(/^T/, "")].find(fits);
      context.fillStyle = run.colour;
      if (text) context.fillText(text, run.x + width / 2, run.y + cell.height / 2);
    }
  }

  draw() {
    const { context, viewport } = this;
    const theme = themeColours();
    const { width, height } = this.cell;
    this.scroll = { x: viewport.scrollLeft, y: viewport.scrollTop };
    const top = Math.floor(this.scroll.y / height);
    const left = Math.floor(this.scroll.x / width);
    const bottom = Math.min(this.rows, top + Math.ceil(viewport.clientHeight / height) + 1);
    const right = Math.min(this.columns, left + Math.ceil(viewport.clientWidth / width) + 1);
    const selected = this.selectedIndex();
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, viewport.clientWidth, viewport.clientHeight);
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.font = `${this.fontSize}px ${theme.font}`;
    for (let row = top; row < bottom; row++) {
      const cells = [];
      for (let index = row * this.columns + left; index < row * this.columns + right; index++)
        cells.push(this.drawCell(index, index === selected, theme));
      if (this.fontSize >= LEAST_FONT) this.drawRuns(cells);
    }
    context.globalAlpha = 1;
    if (selected !== NONE) {
      const { x, y } = this.cornerOf(selected);
      this.outline(x - 1, y - 1, width, height, theme.text, this.state.pinned ? 4 : 2);
    }
    context.fillStyle = theme.background;
    context.fillRect(0, 0, LEFT_AXIS - 3, viewport.clientHeight);
    context.fillRect(0, 0, viewport.clientWidth, TOP_AXIS - 3);
    context.fillStyle = theme.muted;
    context.font = `10px ${theme.font}`;
    this.drawAxes(top, bottom, left, right);
  }

  /**
   * @param {number} x @param {number} y @param {number} width @param {number} height
   * @param {string} colour @param {number} thickness
   */
  outline(x, y, width, height, colour, thickness) {
    this.context.strokeStyle = colour;
    this.context.lineWidth = thickness;
    this.context.strokeRect(x, y, width, height);
  }

  /** @param {number} top @param {number} bottom @param {number} left @param {number} right */
  drawAxes(top, bottom, left, right) {
    const { width, height } = this.cell;
    const { first_row = 0, first_column = 0 } = this.grid.data;
    const origin = this.cornerOf(0);
    const every = (/** @type {number} */ size) => 2 ** Math.max(0, Math.ceil(Math.log2(22 / size)));
    for (let row = top; row < bottom; row++) {
      const y = origin.y + (row + 0.5) * height;
      const label = this.byThread ? `${this.grid.threadLetter}${row}` : `${row + first_row}`;
      if (row % every(height) === 0 && y > TOP_AXIS) this.context.fillText(label, LEFT_AXIS / 2, y);
    }
    for (let column = left; column < right; column++) {
      const x = origin.x + (column + 0.5) * width;
      const label = this.byThread ? `V${column}` : `${column + first_column}`;
      if (column % every(width) === 0 && x > LEFT_AXIS)
        this.context.fillText(label, x, TOP_AXIS / 2);
    }
  }
}

/**
 * Users' names only ever reach the page as text.
 * @param {HTMLElement} parent @param {string} tag @param {string} text
 */
function addText(parent, tag, text) {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}
