// The wait-for graph: the culprits in the first column, and each other party one beyond what it waits for.

function columnsOf(parties) {
  const column = parties.map((party) => (party.culprit || party.waitsFor.length === 0 ? 0 : undefined));
  for (let depth = 0; column.includes(depth); ++depth) {
    parties.forEach((party, index) => {
      if (column[index] === undefined && party.waitsFor.some((other) => column[other] === depth)) {
        column[index] = depth + 1;
      }
    });
  }
  return column.map((depth) => depth ?? 0);
}

function svgElement(tag, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

// An arrow leaves the left side of a box. Within a column it loops back to the left side of the other.
function arrow(from, to, knot) {
  const loops = to.offsetLeft >= from.offsetLeft;
  const level = (box, share) => box.offsetTop + box.offsetHeight * (loops ? share : 0.5);
  const [x1, y1] = [from.offsetLeft, level(from, 0.7)];
  const [tip, y2] = [loops ? to.offsetLeft : to.offsetLeft + to.offsetWidth, level(to, 0.3)];
  const x2 = tip + (loops ? -8 : 8);
  const reach = loops ? Math.min(60, 22 + Math.abs(y2 - y1) / 4) : 30;
  const kind = knot ? "knot" : "";
  return [
    svgElement("path", {class: kind, d: `M${x1} ${y1} C${x1 - reach} ${y1} ${x2 + (loops ? -reach : reach)} ${y2} ${x2} ${y2}`}),
    svgElement("path", {class: `head ${kind}`, d: `M${tip} ${y2} L${x2} ${y2 - 4.5} v9 z`}),
  ];
}

function drawGraph(parties) {
  const graph = byId("graph");
  hideSectionIfEmpty(graph, parties);
  const columns = [];
  const boxes = columnsOf(parties).map((depth, index) => {
    const party = parties[index];
    const box = element("div", party.culprit ? "party culprit" : "party", element("strong", "", party.who),
                        element("div", "mono", party.doing), element("div", "mono faint", party.where));
    if (party.waitsFor.length > 0) box.title = `Waits for ${party.waitsFor.map((i) => parties[i].who).join("; ")}`;
    (columns[depth] ??= element("div", "column")).append(box);
    return box;
  });
  const arrows = svgElement("svg", {"aria-hidden": true});
  graph.append(arrows, ...columns);
  parties.forEach((party, index) => {
    for (const other of party.waitsFor) {
      arrows.append(...arrow(boxes[index], boxes[other], party.culprit && parties[other].culprit));
    }
  });
}
