// The grid model of cli/views/grid.h, read back from its JSON.

/**
 * @typedef {{instruction: number, first_thread: number, last_thread: number,
 *   wavefronts: number}} Phase
 * @typedef {{operand: string, title: string, detail?: string, space?: string,
 *   element_bits?: number, rows: number, columns: number, threads?: number, values?: number,
 *   values_per_instruction?: number, elements?: (number|null)[][],
 *   offsets?: (number|string|null)[][], phase?: (number|null)[][], phases?: Phase[],
 *   element_marks?: Record<string, number[]>, value_marks?: Record<string, number[]>,
 *   numbers?: (number|string)[][], first_row?: number, first_column?: number,
 *   part?: (number|null)[][], thread?: number, held?: (number|null)[][],
 *   sought?: (number|null)[][], by_address?: boolean, has_boxes?: boolean}} GridData
 * @typedef {{name: string, symbol: string, meaning: string, fault: boolean}} Mark
 * @typedef {{by_thread: boolean, banks: boolean, product: boolean, thread?: number,
 *   element?: [number, number], run_bits: number, tints: string[], marks: Mark[]}} Settings
 * @typedef {{title: string, subtitle?: string, findings: string[], notes: string[],
 *   tile?: [number, number], grids: GridData[], settings: Settings}} Picture
 */

const NONE = -1;
const REGISTER_BITS = 32;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Picture} */
const picture = JSON.parse(byId("data").textContent ?? "");
const { marks } = picture.settings;

/** @param {string} name */
function markOf(name) {
  return marks.findIndex((mark) => mark.name === name);
}

const ABSENT = markOf("absent");
// biome-ignore lint/correctness/noUnusedVariables: panel.js uses it
const GUARDED = markOf("guarded");
const UNUSED = markOf("unused");
const CONFLICT = markOf("conflict");
const MISPLACED = markOf("misplaced");

/** @param {(number|null)[][]} byThread */
function slotTable(byThread) {
  return Int32Array.from(byThread.flat(), (element) => element ?? NONE);
}

/**
 * The coordinate of an element of a chain's first tile.
 * @param {number} element
 */
function heldText(element) {
  const columns = picture.tile?.[1] ?? 1;
  return element === NONE ? "none" : `${Math.floor(element / columns)},${element % columns}`;
}

/**
 * The mark at each index. Conflicts are left out, since they are shown only in the banks view.
 * @param {Record<string, number[]>} indicesByName
 * @param {number} count
 */
function markTable(indicesByName, count) {
  const table = new Uint8Array(count);
  for (const [name, indices] of Object.entries(indicesByName)) {
    const mark = markOf(name);
    if (mark !== CONFLICT) for (const i of indices) table[i] = mark;
  }
  return table;
}

// biome-ignore lint/correctness/noUnusedVariables: page.js uses it
class Grid {
  /** @param {GridData} data */
  constructor(data) {
    this.data = data;
    this.bits = data.element_bits ?? 16;
    this.rows = data.numbers?.length ?? data.rows;
    this.columns = data.numbers?.[0].length ?? data.columns;
    this.threads = data.threads ?? 0;
    this.threadLetter = data.has_boxes ? "C" : "T"; // the threads of a TMA copy are CTAs
    this.values = data.values ?? 0;
    this.width = data.values_per_instruction ?? 1;
    this.numbers = data.numbers?.flat();
    this.part = data.part?.flat();
    // Coordinates and unknown offsets are text, and lie in no bank.
    this.hasOffsets = this.numbers?.every((number) => /^-?\d+$/.test(`${number}`)) ?? false;
    this.offsets = data.offsets?.flat();
    this.phase = data.phase?.flat();
    this.element = slotTable(data.elements ?? []);
    this.held = slotTable(data.held ?? []);
    this.sought = slotTable(data.sought ?? []);
    this.elementMark = markTable(data.element_marks ?? {}, this.rows * this.columns);
    this.slotMark = markTable(data.value_marks ?? {}, this.element.length);
    this.conflicts = new Set(data.value_marks?.conflict);

    // The slots that hold each element form a linked list, misplaced first and idle last.
    this.firstSlot = new Int32Array(this.rows * this.columns).fill(NONE);
    this.nextSlot = new Int32Array(this.element.length).fill(NONE);
    this.link((slot) => this.isIdle(slot));
    this.link((slot) => !this.isIdle(slot) && this.slotMark[slot] !== MISPLACED);
    this.link((slot) => this.slotMark[slot] === MISPLACED);
  }

  /** @param {(slot: number) => boolean} belongs */
  link(belongs) {
    for (let slot = this.element.length - 1; slot >= 0; slot--) {
      const element = this.element[slot];
      if (element === NONE || !belongs(slot)) continue;
      this.nextSlot[slot] = this.firstSlot[element];
      this.firstSlot[element] = slot;
    }
  }

  /** @param {number} slot */
  isIdle(slot) {
    return this.slotMark[slot] >= ABSENT && this.slotMark[slot] <= UNUSED;
  }

  /** @param {number} slot */
  threadOf(slot) {
    return Math.floor(slot / this.values);
  }

  /** @param {number} slot */
  stepOf(slot) {
    return Math.floor((slot % this.values) / this.width);
  }

  /** @param {number|string} offset */
  bankOf(offset) {
    if (typeof offset === "number") return (Math.imul(offset, this.bits) & 1023) >> 5;
    return Number((BigInt(offset) * BigInt(this.bits)) & 1023n) >> 5;
  }

  /** @param {number} element */
  coordinateOf(element) {
    const row = Math.floor(element / this.columns) + (this.data.first_row ?? 0);
    return `${row},${(element % this.columns) + (this.data.first_column ?? 0)}`;
  }

  /** @param {number} slot */
  describeSlot(slot) {
    const value = slot % this.values;
    const parts = this.data.by_address
      ? []
      : [`${this.threadLetter}${this.threadOf(slot)}V${value}`];
    if (this.data.space === "registers" && this.data.element_bits) {
      const bit = (value * this.bits) % REGISTER_BITS;
      const register = Math.floor((value * this.bits) / REGISTER_BITS);
      parts.push(`register R${register}`, `bits ${bit}-${bit + this.bits - 1}`);
    }
    const issue = this.data.has_boxes ? "box" : "instruction";
    if (this.width < this.values) parts.push(`${issue} ${this.stepOf(slot)}`);
    const offset = this.offsets?.[slot] ?? null;
    const phase = this.phase?.[slot] ?? null;
    if (offset !== null) parts.push(`offset ${offset}`);
    if (offset !== null && phase !== null)
      parts.push(`bank ${this.bankOf(offset)}`, `phase ${phase}`);
    if (this.conflicts.has(slot)) parts.push(marks[CONFLICT].name);
    if (this.slotMark[slot]) parts.push(marks[this.slotMark[slot]].name);
    return parts.join(", ");
  }

  /**
   * Where this storage of a chain has an element of the first tile, and where it is sought in vain.
   * @param {number} held @param {number} slot one that holds it, or NONE for the first
   */
  describeHeld(held, slot) {
    const found = slot === NONE ? this.held.indexOf(held) : slot;
    const vain = this.sought.findIndex((e, s) => e === held && this.slotMark[s] === MISPLACED);
    const taken = this.element[found] ?? NONE;
    const parts = [found === NONE ? "never read" : this.describeSlot(found)];
    if (taken !== NONE) parts.push(`taken for (${this.coordinateOf(taken)})`);
    if (vain !== NONE) parts.push(`sought where (${heldText(this.held[vain])}) is`);
    return `${this.data.title}: (${heldText(held)}) is ${parts.join("; ")}`;
  }

  /** @param {number} element */
  describeNumber(element) {
    if (this.elementMark[element] === ABSENT) return "outside the tensor";
    const number = this.numbers?.[element] ?? 0;
    const index = this.part?.[element] ?? null;
    const { thread, space } = this.data;
    const parts = [`${space === "coordinates" ? "the coordinate" : "at offset"} ${number}`];
    if (index !== null)
      parts.unshift(
        thread === undefined ? `element ${index} of the marked part` : `T${thread}V${index}`,
      );
    if (this.hasOffsets) parts.push(`in bank ${this.bankOf(number)} if ${this.bits}-bit`);
    if (this.elementMark[element]) parts.push(marks[this.elementMark[element]].name);
    return parts.join(", ");
  }

  /**
   * @param {number} element
   * @param {number} slot the slot to describe, or NONE for the first that holds the element
   */
  describe(element, slot) {
    const name = this.data.title ? `${this.data.title.split(",")[0]}: ` : "";
    if (element === NONE) return `${name}no element is ${this.describeSlot(slot)}`;
    const prefix = `${name}(${this.coordinateOf(element)}) is`;
    if (this.numbers) return `${prefix} ${this.describeNumber(element)}`;
    const first = this.firstSlot[element];
    if (first === NONE) return `${prefix} held by no thread`;
    let others = 0;
    for (let s = this.nextSlot[first]; s !== NONE && !this.isIdle(s); s = this.nextSlot[s])
      others++;
    const more = others ? `; and ${others} more` : "";
    return `${prefix} ${this.describeSlot(slot === NONE ? first : slot)}${more}`;
  }
}
