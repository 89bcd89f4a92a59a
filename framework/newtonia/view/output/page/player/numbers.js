// The panel with a body's numbers, which keeps out of that body's way.

const PANEL_GAP = 10; // CSS pixels
const BODY_ROOM = 40; // CSS pixels that stay free around the body, for its name

function fillNumbers([name, ...rows]) {
  const add = (parent, tag, textContent) => parent.appendChild(Object.assign(document.createElement(tag), { textContent }));
  byId("name").textContent = name;
  byId("facts").textContent = "";
  for (const [label, value] of rows) {
    const row = add(byId("facts"), "div", "");
    const [term, vector] = [add(row, "dt", label), /^\((.*, .*)\)/.exec(value)];
    if (vector) add(term, "span", vector[1].split(", ").length > 2 ? " (x, y, z)" : " (x, y)").className = "spoken";
    add(row, "dd", value);
  }
}

// Over the whole sheet: where it was, or else at the left, beside the cards, or over them.
function placeNumbers({ x, y, radius }, film, frame) {
  const [panel, sheet] = [byId("numbers"), byId("sheet").getBoundingClientRect()];
  const [scale, own] = [sheet.width / film.size[0], panel.getBoundingClientRect()];
  const [across, down] = [sheet.left + scale * x, sheet.top + scale * y];
  const reach = Math.min(scale * radius, 2 * BODY_ROOM) + BODY_ROOM;
  const [places] = frame.find(({ kind }) => kind === "cards").fields;
  const cardsLeft = sheet.left + scale * Math.min(film.size[0], ...places.filter((_, k) => k % 4 === 0));
  const lefts = [cardsLeft, document.documentElement.clientWidth].map((right) => right - own.width - PANEL_GAP);
  lefts.unshift(PANEL_GAP);
  const isClear = (left) =>
    left >= 0 && (down - reach > own.bottom || across + reach < left || across - reach > left + own.width);
  if (!isClear(lefts[placeNumbers.side])) placeNumbers.side = Math.max(0, lefts.findIndex(isClear));
  // Anchored at the right, it cannot be squeezed by the window's edge.
  const right = document.documentElement.clientWidth - lefts[placeNumbers.side] - own.width;
  [panel.style.left, panel.style.right] = placeNumbers.side ? ["", `${right}px`] : [`${PANEL_GAP}px`, ""];
}
