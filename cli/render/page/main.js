function drawTerms(id, terms) {
  for (const [name, value] of terms) {
    if (value) byId(id).append(element("div", "", element("dt", "", name), element("dd", "", value)));
  }
}

function drawVerdict(data) {
  for (const id of ["title", "job", "summary", "outcome"]) byId(id).textContent = data[id];
  byId("badge").textContent = data.verdict;
  byId("verdict").className = data.tone;
  drawTerms("advice", [["Next", data.userAdvice], ["For the admin", data.adminAdvice], ["History", data.recurrence]]);
  drawTerms("facts", data.facts);
}

function drawLists(data) {
  for (const id of ["details", "doubts", "gaps", "objects", "output"]) hideSectionIfEmpty(byId(id), data[id]);
  for (const id of ["details", "doubts", "gaps"]) {
    appendInParts(byId(id), data[id], (line) => element("li", "", line), 50, (button) => element("li", "", button));
  }
  const row = ({cells, uneven}) => element("tr", uneven ? "uneven" : "", ...cells.map((cell) => element("td", "", cell)));
  appendInParts(byId("objects"), data.objects, row, 50, (button) => element("tr", "", element("td", "", button)));
  for (const {time, what, fault} of data.timeline) {
    byId("timeline").append(element("li", fault ? "fault" : "", what, element("div", "mono faint", time)));
  }
  byId("output").textContent = data.output.join("\n");
  byId("output").scrollTop = byId("output").scrollHeight;
}

function drawRanksAndStacks(data) {
  const [folded, full] = [treeOf(data.foldedTree), treeOf(data.fullTree)];
  let rank = null;
  const redraw = () => drawTree(byId("everything").checked ? full : folded, byId("search").value.trim().toLowerCase(), rank);
  drawMap(data.map, (chosen) => {
    rank = chosen;
    redraw();
  });
  for (const id of ["search", "everything"]) byId(id).addEventListener("input", redraw);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("search")) return;
    event.preventDefault();
    byId("search").focus();
  });
  redraw();
}

function followTheme() {
  const classes = document.documentElement.classList;
  const preference = matchMedia("(prefers-color-scheme: dark)");
  classes.toggle("dark", preference.matches);
  preference.addEventListener("change", () => classes.toggle("dark", preference.matches));
  byId("theme").addEventListener("click", () => classes.toggle("dark"));
}

const report = JSON.parse(byId("data").textContent);
followTheme();
document.querySelector("main").hidden = false;
drawVerdict(report);
drawGraph(report.parties);
drawLists(report);
drawRanksAndStacks(report);
