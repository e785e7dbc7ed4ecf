// Appended to a page by page.c. It uses the page as a person would, and looks only at what a person
// sees: the pixels and the read-out. The plan is a 64 x 16 tile, loaded by ldmatrix.x4.

(() => {
  /** @type {string[]} */
  const failures = [];

  /** @param {string} what @param {boolean} holds */
  function expect(what, holds) {
    if (!holds) failures.push(`${what}; the read-out is: ${byId("readout").textContent}`);
  }

  /** @param {string} text */
  function says(text) {
    return (byId("readout").textContent ?? "").includes(text);
  }

  /** @param {Panel} panel @param {number} row @param {number} column */
  function cornerAt(panel, row, column) {
    return panel.cornerOf(row * panel.columns + column);
  }

  /** @param {string} type @param {Panel} panel @param {number} row @param {number} column */
  function point(type, panel, row, column) {
    const { x, y } = cornerAt(panel, row, column);
    const box = panel.canvas.getBoundingClientRect();
    const at = { clientX: box.left + x + 6, clientY: box.top + y + 6 };
    panel.canvas.dispatchEvent(new MouseEvent(type, at));
  }

  /** @param {string[]} keys */
  function press(...keys) {
    for (const key of keys) dispatchEvent(new KeyboardEvent("keydown", { key }));
  }

  /** @param {Panel} panel @param {number} row @param {number} column */
  function pixel(panel, row, column) {
    const { x, y } = cornerAt(panel, row, column);
    return panel.context.getImageData(x + 3, y + 3, 1, 1).data;
  }

  /** @param {Panel} panel @param {number} row @param {number} column */
  function isHighlighted(panel, row, column) {
    return pixel(panel, row, column)[3] > 128;
  }

  const [src, dst] = panels;
  expect("the title is text", (byId("title").textContent ?? "").includes("</title><img src=x>"));
  expect("no markup came from the title", document.querySelector("img") === null);
  expect(
    "every cell is highlighted at first",
    isHighlighted(src, 0, 0) && isHighlighted(dst, 9, 9),
  );

  point("mousemove", src, 5, 3);
  expect("hovering names the source", says("Source: (5,3) is T5V3, instruction 0, offset 83"));
  expect(
    "hovering names the destination",
    says("Destination: (5,3) is T21V1, register R0, bits 16-31"),
  );
  expect("the thread is highlighted", isHighlighted(src, 5, 7) && !isHighlighted(src, 6, 3));
  expect(
    "the same element is highlighted on the other side",
    isHighlighted(dst, 5, 3) && !isHighlighted(dst, 5, 4),
  );

  point("click", src, 5, 3);
  point("mousemove", src, 6, 0);
  expect("a click pins", says("(5,3)") && says("(pinned)"));
  press("Escape");
  expect("Escape clears", isHighlighted(src, 6, 3) && !says("(5,3)"));

  press("ArrowDown", "ArrowDown", "ArrowRight", "ArrowLeft", "ArrowLeft", "Enter");
  expect("keys move and pin", says("Source: (1,0) is T1V0") && says("(pinned)"));

  press("Escape", "]");
  expect("the first instruction", isHighlighted(dst, 15, 15) && !isHighlighted(dst, 16, 0));
  press("]");
  expect("the second instruction", !isHighlighted(dst, 15, 15) && isHighlighted(dst, 16, 0));
  press(".");
  expect("its first phase", says("phase 4 is T0-T7 in instruction 1: 2 wavefronts"));
  expect("its lanes are highlighted", isHighlighted(src, 23, 0) && !isHighlighted(src, 24, 0));

  press("Escape");
  const differ = () => pixel(src, 0, 0).join() !== pixel(src, 4, 0).join();
  expect("two threads have two tints", differ());
  press("b");
  expect("in the banks view, one bank has one tint", !differ());

  press("b", "t");
  point("mousemove", dst, 21, 1);
  expect("the view by thread has a row for each thread", says("Destination: (5,3) is T21V1"));
  expect("nothing was loaded", performance.getEntriesByType("resource").length === 0);

  document.body.textContent = failures.length ? failures.join("\n") : "every check holds";
})();
