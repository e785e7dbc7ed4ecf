// Appended to a page by page.c. The chain is Unswizzled of docs/gallery/examples.tv.

(() => {
  const [global, shared, registers] = panels;

  /** @param {Panel} panel @param {number} row @param {number} column */
  function isHighlighted(panel, row, column) {
    const { x, y } = panel.cornerOf(row * panel.columns + column);
    return panel.context.getImageData(x + 5, y + 5, 1, 1).data[3] > 128;
  }

  const boxes = panels.map(({ canvas }) => canvas.getBoundingClientRect());
  const { x, y } = registers.cornerOf(5 * registers.columns + 3);
  const at = { clientX: boxes[2].left + x + 6, clientY: boxes[2].top + y + 6 };
  registers.canvas.dispatchEvent(new MouseEvent("mousemove", at));
  const said = byId("readout").textContent ?? "";

  const checks = {
    "the grids are side by side": boxes.every(({ top }) => top === boxes[0].top),
    "they fill the window": boxes[2].right > 0.9 * innerWidth && boxes[2].right < innerWidth,
    "the element is named at its start": said.includes("global memory: (5,11) is T11V3"),
    "and where it is misplaced": said.includes("misplaced; taken for (5,3); sought where (5,3) is"),
    "it is outlined at its start": global.selectedIndex() === 5 * global.columns + 11,
    "its thread's elements are followed": isHighlighted(global, 13, 10),
    "and no others": !isHighlighted(global, 5, 4) && !isHighlighted(shared, 6, 3),
  };
  const failed = Object.entries(checks).filter(([, holds]) => !holds);
  document.body.textContent = failed.length ? `${failed.join("\n")}\n${said}` : "every check holds";
})();
