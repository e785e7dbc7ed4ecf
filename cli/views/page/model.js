// The grid model of cli/views/grid.h, read back from its JSON.

/**
 * @typedef {{instruction: number, first_thread: number, last_thread: number,
 *   wavefronts: number}} Phase
 * @typedef {{operand: string, title: string, detail?: string, space?: string,
 *   element_bits?: number, rows: number, columns: number, threads?: number, values?: number,
 *   values_per_instruction?: number, elements?: (number|null)[][],
 *   offsets?: (number|string|null)[][], phase?: (number|null)[][], phases?: Phase[],
 *   element_marks?: Record<string, number[]>, value_marks?: Record<string, number[]>,
 *   numbers?: (number|string)[][], first_row?: number, first_column?: number}} GridData
 * @typedef {{name: string, symbol: string, meaning: string, fault: boolean}} Sign
 * @typedef {{by_thread: boolean, banks: boolean, product: boolean, thread?: number,
 *   element?: [number, number], run_bits: number, tints: string[], signs: Sign[]}} Settings
 * @typedef {{title: string, subtitle?: string, findings: string[], notes: string[],
 *   grids: GridData[], settings: Settings}} Picture
 */

const NONE = -1;
const REGISTER_BITS = 32;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Picture} */
const picture = JSON.parse(byId("data").textContent ?? "");
const { signs } = picture.settings;

/** @param {string} name */
function signOf(name) {
  return signs.findIndex((sign) => sign.name === name);
}

const ABSENT = signOf("absent");
const UNUSED = signOf("unused");
const CONFLICT = signOf("conflict");

/**
 * Conflicts are kept apart, since they show only with the banks.
 * @param {Record<string, number[]>} marks
 * @param {number} count
 */
function signTable(marks, count) {
  const table = new Uint8Array(count);
  for (const [name, indices] of Object.entries(marks)) {
    const sign = signOf(name);
    if (sign !== CONFLICT) for (const i of indices) table[i] = sign;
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
    this.values = data.values ?? 0;
    this.width = data.values_per_instruction ?? 1;
    this.numbers = data.numbers?.flat();
    this.offsets = data.offsets?.flat();
    this.phase = data.phase?.flat();
    this.element = Int32Array.from(data.elements?.flat() ?? [], (element) => element ?? NONE);
    this.sign = signTable(data.element_marks ?? {}, this.rows * this.columns);
    this.slotSign = signTable(data.value_marks ?? {}, this.element.length);
    this.conflicts = new Set(data.value_marks?.conflict);

    // Each element's holders are a chain, with the idle ones last.
    this.holder = new Int32Array(this.rows * this.columns).fill(NONE);
    this.next = new Int32Array(this.element.length).fill(NONE);
    this.link(true);
    this.link(false);
  }

  /** @param {boolean} idle */
  link(idle) {
    for (let slot = this.element.length - 1; slot >= 0; slot--) {
      const element = this.element[slot];
      if (element === NONE || this.isIdle(slot) !== idle) continue;
      this.next[slot] = this.holder[element];
      this.holder[element] = slot;
    }
  }

  /** @param {number} slot */
  isIdle(slot) {
    return this.slotSign[slot] >= ABSENT && this.slotSign[slot] <= UNUSED;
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
  placeOf(element) {
    const row = Math.floor(element / this.columns) + (this.data.first_row ?? 0);
    return `${row},${(element % this.columns) + (this.data.first_column ?? 0)}`;
  }

  /** @param {number} slot */
  describeSlot(slot) {
    const value = slot % this.values;
    const parts = [`T${this.threadOf(slot)}V${value}`];
    if (this.data.space === "registers" && this.data.element_bits) {
      const bit = (value * this.bits) % REGISTER_BITS;
      const register = Math.floor((value * this.bits) / REGISTER_BITS);
      parts.push(`register R${register}`, `bits ${bit}-${bit + this.bits - 1}`);
    }
    if (this.width < this.values) parts.push(`instruction ${this.stepOf(slot)}`);
    const offset = this.offsets?.[slot] ?? null;
    const phase = this.phase?.[slot] ?? null;
    if (offset !== null) parts.push(`offset ${offset}`);
    if (offset !== null && phase !== null)
      parts.push(`bank ${this.bankOf(offset)}`, `phase ${phase}`);
    if (this.conflicts.has(slot)) parts.push(signs[CONFLICT].name);
    if (this.slotSign[slot]) parts.push(signs[this.slotSign[slot]].name);
    return parts.join(", ");
  }

  /**
   * @param {number} element
   * @param {number} slot the holder to name, or NONE for the first
   */
  describe(element, slot) {
    const name = this.data.title ? `${this.data.title.split(",")[0]}: ` : "";
    if (element === NONE) return `${name}no element is ${this.describeSlot(slot)}`;
    const subject = `${name}(${this.placeOf(element)}) is`;
    if (this.numbers) {
      const number = this.numbers[element];
      return `${subject} at offset ${number}, in bank ${this.bankOf(number)} if ${this.bits}-bit`;
    }
    const first = this.holder[element];
    if (first === NONE) return `${subject} held by no thread`;
    let others = 0;
    for (let s = this.next[first]; s !== NONE && !this.isIdle(s); s = this.next[s]) others++;
    const more = others ? `; and ${others} more` : "";
    return `${subject} ${this.describeSlot(slot === NONE ? first : slot)}${more}`;
  }
}
