// The log of a run, and the list of past runs.

const log = (() => {
  const list = byId("events");
  const KINDS = { Incidents: ["incident"], Script: ["phase", "event", "end"], Orders: ["message"], Operator: ["operator"], Notes: ["note"] };
  const shown = new Map();
  const filter = () => [...list.children].forEach((row) => (row.hidden = !shown.get(row.dataset.kind).checked));
  for (const [label, kinds] of Object.entries(KINDS)) {
    const box = addSwitch(byId("kinds"), label, filter);
    kinds.forEach((kind) => shown.set(kind, box));
  }

  function append({ time, kind, text, point }) {
    const isAtEnd = list.scrollTop + list.clientHeight > list.scrollHeight - 30;
    const row = add(list, "li", { "data-kind": kind });
    const button = add(row, "button", { class: kind });
    add(button, "time", {}, clockText(time));
    const words = add(button, "span");
    text.split("`").forEach((part, index) => (index % 2 ? add(words, "b", {}, part) : words.append(part)));
    button.onclick = () => point && chart.map.look(point, chart.map.view.pixel);
    row.hidden = !shown.get(kind).checked;
    if (isAtEnd) list.scrollTop = list.scrollHeight;
  }

  return { append, clear: () => list.replaceChildren() };
})();

function addVerdict(parent, { verdict, score, folder, has_page }) {
  add(parent, "span", { class: `badge ${verdict}` }, `${verdict.toUpperCase()}${score === null ? "" : ` ${score}`}`);
  if (has_page) add(parent, "a", { href: `report?path=${encodeURIComponent(folder)}`, target: "_blank" }, "Open report");
}

async function listRuns() {
  const runs = await ask("runs");
  byId("runs").replaceChildren();
  if (!runs.length) add(byId("runs"), "p", { class: "faint" }, "There are no runs in this folder yet.");
  for (const run of runs) {
    const entry = add(byId("runs"), "article");
    const head = add(entry, "div", { class: "row" });
    add(head, "b", {}, run.mission);
    addVerdict(head, run);
    add(entry, "small", {}, `${run.folder}, ${new Date(1000 * run.ended).toLocaleString()}`);
    if (run.reasons.length) add(entry, "p", {}, run.reasons[0]);
  }
}

addEventListener("tabchange", () => layout.tab === "runs" && listRuns());
