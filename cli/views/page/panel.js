// One grid on a canvas. Only the cells in view are drawn, so a large grid is as fast as a small one.

/**
 * @typedef {{panel: Panel, element: number, slot: number}} CellSelection
 * @typedef {{byThread: boolean, banks: boolean, step: number, phase: number, zoom: number,
 *   selection: CellSelection|null, pinned: boolean}} State
 * @typedef {{slot: number, element: number, highlighted: boolean}} Cell
 * @typedef {ReturnType<typeof themeColours>} Theme
 */

const { tints } = picture.settings;
const CELL_HEIGHT = 32;
const LEFT_AXIS = 40;
const TOP_AXIS = 18;
const LEAST_LABELLED_ZOOM = 0.7;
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
    const labels = grid.numbers ?? [`${grid.rows},${grid.columns}`, `T${grid.threads}`];
    const symbol = grid.part ? 1 : 0; // room for a mark
    this.labelLength = labels.reduce(
      (/** @type {number} */ most, label) => Math.max(most, `${label}`.length + symbol),
      3,
    );
    this.cell = this.cellSize(state.zoom);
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

  /**
   * Cells are square once they are too small for labels.
   * @param {number} zoom
   */
  cellSize(zoom) {
    const height = Math.max(2, Math.round(CELL_HEIGHT * zoom));
    const wide = Math.round((this.labelLength * 6.7 + 8) * zoom);
    return { height, width: zoom < LEAST_LABELLED_ZOOM ? height : Math.max(height, wide) };
  }

  /**
   * @param {number} mostWidth
   * @param {number} mostHeight
   */
  resize(mostWidth, mostHeight) {
    this.cell = this.cellSize(this.state.zoom);
    const { cell } = this;
    const width = LEFT_AXIS + this.columns * cell.width + 2;
    const height = TOP_AXIS + this.rows * cell.height + 2;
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
      x: LEFT_AXIS + (index % this.columns) * width - this.scroll.x,
      y: TOP_AXIS + Math.floor(index / this.columns) * height - this.scroll.y,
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
   * Of the slots that hold an element, a highlighted one is shown if there is one.
   * @param {number} index
   * @returns {Cell}
   */
  cellAt(index) {
    const { grid, state } = this;
    const selection = state.selection;
    const thread =
      selection && selection.slot !== NONE ? selection.panel.grid.threadOf(selection.slot) : NONE;
    const first = this.byThread ? index : grid.firstSlot[index];
    const element = this.byThread ? grid.element[index] : index;
    for (let slot = first; slot !== NONE; slot = this.byThread ? NONE : grid.nextSlot[slot]) {
      const highlighted =
        this.isInStep(slot) && (thread === NONE || grid.threadOf(slot) === thread);
      if (highlighted) return { slot, element, highlighted };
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
    const tint = grid.isIdle(slot) ? NONE : thread % tints.length;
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
   */
  drawCell(index, selected, theme) {
    const { context } = this;
    const cell = this.cellAt(index);
    const { tint, mark, label, sublabel } = this.appearanceOf(cell);
    if (mark === ABSENT) return;
    const { fault, symbol } = marks[mark];
    const { x, y } = this.cornerOf(index);
    const { width, height } = this.cell;
    const highlighted = cell.highlighted || selected;
    const labelled = this.state.zoom >= LEAST_LABELLED_ZOOM;
    const gap = height < 6 ? 0 : labelled ? 2 : 1;
    const odd = !labelled && !this.state.banks && this.grid.threadOf(cell.slot) & tints.length;
    const dimmed = this.grid.part ? 0.6 : 0.2; // the tensor around a part stays in view
    context.globalAlpha =
      (highlighted ? 1 : dimmed) * (tint === NONE && !fault ? 0.4 : odd ? 0.7 : 1);
    context.fillStyle = fault && !labelled ? theme.fault : (tints[tint] ?? theme.line);
    context.fillRect(x, y, width - gap, height - gap);
    if (!labelled) return;
    context.globalAlpha = 1;
    context.fillStyle = highlighted && tint !== NONE ? TEXT_ON_TINT : theme.muted;
    const lines = sublabel ? [label, sublabel + symbol] : [label + symbol];
    for (const [i, text] of lines.entries())
      context.fillText(
        text,
        x + (width - gap) / 2,
        y + height * (0.7 + 0.4 * i - 0.2 * lines.length),
      );
    if (highlighted && fault) this.outline(x + 1, y + 1, width - 4, height - 4, theme.fault, 2);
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
    context.font = `${Math.round(11 * this.state.zoom)}px ${theme.font}`;
    for (let row = top; row < bottom; row++) {
      for (let index = row * this.columns + left; index < row * this.columns + right; index++)
        this.drawCell(index, index === selected, theme);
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
      const label = this.byThread ? `T${row}` : `${row + first_row}`;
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
