// Puts the extension's HTML on the page, and keeps what the reader has opened or closed through edits.

const host = acquireVsCodeApi();
const page = document.querySelector("main");
let state = host.getState() ?? { subject: "", open: {} };

window.addEventListener("message", ({ data }) => {
  if (!data?.html) return;
  const isNew = data.subject !== state.subject;
  if (isNew) state = { subject: data.subject, open: {} };
  host.setState(state);
  page.innerHTML = data.html;
  for (const part of page.querySelectorAll("details")) part.open = state.open[part.dataset.key] ?? part.open;
  if (data.scrollTo) document.getElementById(data.scrollTo)?.scrollIntoView();
  else if (isNew) window.scrollTo(0, 0);
});

// Not the toggle event, which also fires for the parts that start open.
page.addEventListener("click", ({ target }) => {
  const part = target.closest("summary")?.parentElement;
  if (!part || target.closest("a")) return;
  state.open[part.dataset.key] = !part.open;
  host.setState(state);
});

host.postMessage("ready");
