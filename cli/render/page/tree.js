// The stack tree. A branch is drawn when it is first opened.

const branchesAtOnce = 50;
const branchesOpenAtFirst = 30;

function treeOf(rows) {
  return rows.map(([role, name, aside, ranks, count, culprit, children]) =>
    ({role, name, aside, ranks, count, culprit, children}));
}

function holdsRank(ranges, rank) {
  return ranges.split(",").some((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return first <= rank && rank <= last;
  });
}

// Keeps the stacks of the chosen rank that have a matching frame. Gives the number of such frames.
function filterTree(tree, query, rank) {
  for (const node of tree) {
    node.inRank = rank === null || holdsRank(node.ranks, rank);
    node.match = node.inRank && query !== "" && `${node.name} ${node.aside}`.toLowerCase().includes(query);
    node.belowMatch = false;
  }
  // A node comes after its parent.
  for (const node of tree) {
    for (const child of node.children) tree[child].belowMatch = node.match || node.belowMatch;
  }
  for (const node of [...tree].reverse()) {
    const wanted = query === "" || node.match || node.belowMatch || node.children.some((child) => tree[child].shown);
    node.shown = node.inRank && wanted;
  }
  return tree.filter((node) => node.match).length;
}

function ranksBadge(node) {
  const ranges = node.ranks.split(",");
  const text = ranges.length > 6 ? `${ranges.slice(0, 6).join(",")},… (${node.count} in all)` : node.ranks;
  return element("span", node.culprit ? "ranks culprit" : "ranks", text);
}

function frameRow(node) {
  return element("div", `frame ${node.role}${node.match ? " match" : ""}`, node.name, element("span", "faint", node.aside));
}

// A branch holds the frames up to the next fork.
function drawBranch(tree, first, budget) {
  const shownBelow = (node) => node.children.map((child) => tree[child]).filter((child) => child.shown);
  const run = [first];
  let next = shownBelow(first);
  while (next.length === 1 && next[0].ranks === first.ranks) {
    run.push(next[0]);
    next = shownBelow(next[0]);
  }
  const preview = element("span", "preview", run.slice(-3).map((node) => node.name).join(" › "));
  const size = element("span", "faint", first.count === 1 ? "1 rank " : `${first.count.toLocaleString("en")} ranks `);
  const branch = element("details", "", element("summary", "", ranksBadge(first), size, preview));
  const fill = () => {
    if (branch.children.length > 1) return;
    const body = element("div", "", ...run.map(frameRow));
    appendInParts(body, next, (node) => drawBranch(tree, node, budget), branchesAtOnce);
    branch.append(body);
  };
  branch.addEventListener("toggle", fill);
  if (budget.open-- > 0) {
    branch.open = true;
    fill();
  }
  return branch;
}

function drawTree(tree, query, rank) {
  const matches = filterTree(tree, query, rank);
  byId("matches").value = query === "" ? "" : `${matches} matching ${matches === 1 ? "frame" : "frames"}`;
  const tops = tree[0].children.map((child) => tree[child]).filter((node) => node.shown);
  const budget = {open: branchesOpenAtFirst};
  byId("tree").replaceChildren();
  appendInParts(byId("tree"), tops, (node) => drawBranch(tree, node, budget), branchesAtOnce);
}
