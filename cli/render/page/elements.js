const byId = (id) => document.getElementById(id);

// Children that are strings become text nodes, so nothing that a job wrote is read as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// A long list is drawn a part at a time, which keeps the page quick at any size of job.
function appendInParts(parent, items, draw, size, wrap = (button) => button) {
  parent.append(...items.slice(0, size).map(draw));
  if (items.length <= size) return;
  const button = element("button", "", `Show more (${(items.length - size).toLocaleString("en")} left)`);
  const holder = wrap(button);
  button.addEventListener("click", () => {
    holder.remove();
    appendInParts(parent, items.slice(size), draw, size, wrap);
    parent.querySelector(":scope > :last-child button, :scope > button")?.focus({preventScroll: true});
  });
  parent.append(holder);
}

function hideSectionIfEmpty(part, items) {
  part.closest("section").hidden = items.length === 0;
}
