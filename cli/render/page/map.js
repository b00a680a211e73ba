// The ranks by node, coloured by what they do.

const lastHue = 7;

// Gives the class of each state. The commonest state has the calmest colour.
function drawLegend({nodes, deeds}) {
  const counts = new Map();
  for (const [, ranks] of nodes) {
    for (const [, deed] of ranks) counts.set(deeds[deed][0], (counts.get(deeds[deed][0]) ?? 0) + 1);
  }
  const hues = new Map();
  for (const [state, count] of [...counts].sort((a, b) => b[1] - a[1])) {
    hues.set(state, `hue${Math.min(hues.size, lastHue)}`);
    byId("legend").append(element("li", "", element("i", hues.get(state)), `${state} `,
                                  element("span", "faint", count.toLocaleString("en"))));
  }
  byId("legend").append(element("li", "", element("i", "culprit"), "culprit"));
  return hues;
}

// Gives the cell and the description of each rank.
function drawNodes({nodes, deeds}, hues) {
  const cells = new Map();
  for (const [name, ranks] of nodes) {
    const grid = element("div");
    grid.style.setProperty("--across", Math.min(ranks.length, 16));
    const node = element("div", "node", name, grid);
    for (const [rank, deed, culprit] of ranks) {
      const cell = element("i", hues.get(deeds[deed][0]) + (culprit ? " culprit" : ""));
      cell.dataset.rank = rank;
      cell.title = `rank ${rank} on ${name}: ${deeds[deed][1]}`;
      if (culprit) node.classList.add("culprit");
      cells.set(rank, cell);
      grid.append(cell);
    }
    byId("map").append(node);
  }
  return cells;
}

// `onChoice` gets a rank, or null for all of them.
function drawMap(data, onChoice) {
  const map = byId("map");
  hideSectionIfEmpty(map, data.nodes);
  const cells = drawNodes(data, drawLegend(data));
  const ranks = [...cells.keys()].sort((a, b) => a - b);
  map.classList.toggle("dense", ranks.length > 1024);
  let chosen = null;
  const choose = (rank) => {
    cells.get(chosen)?.classList.remove("chosen");
    chosen = rank;
    cells.get(rank)?.classList.add("chosen");
    byId("rank").value = rank ?? "";
    byId("chosen").value = rank === null ? "" : cells.get(rank)?.title ?? "no such rank";
    onChoice(rank);
  };
  byId("rank").addEventListener("input", ({target}) => choose(target.value === "" ? null : Number(target.value)));
  map.addEventListener("click", ({target}) => {
    if (target.dataset.rank) choose(Number(target.dataset.rank) === chosen ? null : Number(target.dataset.rank));
  });
  map.addEventListener("keydown", (event) => {
    if (event.key === "Escape") choose(null);
    const step = {ArrowRight: 1, ArrowLeft: -1, ArrowDown: 16, ArrowUp: -16, Home: -Infinity, End: Infinity}[event.key];
    if (!step) return;
    event.preventDefault();
    choose(ranks[Math.max(0, Math.min(ranks.length - 1, ranks.indexOf(chosen) + step))]);
    cells.get(chosen).scrollIntoView({block: "nearest"});
  });
}
