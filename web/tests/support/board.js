/** Reading and working the main board of a page. */

export const fenOf = (page) => page.locator("[data-fen]").getAttribute("data-fen");

export const movesOf = (page) => page.locator(".turn-move");

export const announcementOf = (page) => page.getByRole("status", { name: "Last move" });

/** With White at the bottom. */
async function centreOf(page, square) {
  const board = page.locator("[data-fen]");
  await board.scrollIntoViewIfNeeded();
  const { x, y, width } = await board.boundingBox();
  const [column, row] = ["abcdefgh".indexOf(square[0]), 8 - Number(square[1])];
  return [x + ((column + 0.5) * width) / 8, y + ((row + 0.5) * width) / 8];
}

export const click = async (page, square) => page.mouse.click(...(await centreOf(page, square)));

export const tap = async (page, square) => page.touchscreen.tap(...(await centreOf(page, square)));

export async function drag(page, from, to) {
  await page.mouse.move(...(await centreOf(page, from)));
  await page.mouse.down();
  await page.mouse.move(...(await centreOf(page, to)), { steps: 4 });
  await page.mouse.up();
}
