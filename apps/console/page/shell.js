// What all parts of the console use: the server, the remembered layout, tabs, switches and questions.

/** Asks the server. A refusal is thrown, with its faults as `errors`. */
async function send(route, body, headers) {
  const response = await fetch(`api/${route}`, { method: "POST", body, headers }).catch(() => {
    throw new Error("The console's server does not answer. Start it again with `fieldtrial console`.");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("content-type")?.includes("json");
  const errors = isJson ? (await response.json()).errors : [{ message: await response.text() }];
  throw Object.assign(new Error(errors.map(faultText).join("\n")), { errors });
}

const sendJson = (route, question) => send(route, JSON.stringify(question), { "content-type": "application/json" });
const ask = async (route, question = {}) => (await sendJson(route, question)).json();
const faultText = ({ message, help }) => (help ? `${message}; ${help}` : message);

function toast(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => (byId("toast").hidden = true), 8000);
}

addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message);
  if (event.reason.errors) event.preventDefault();
});

/** Runs `work` once calls have stopped coming for a while. */
function debounced(milliseconds, work) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}

/** What is set on it is kept by the browser. */
const layout = new Proxy(JSON.parse(localStorage.getItem("layout") ?? "{}"), {
  set(kept, key, value) {
    kept[key] = value;
    localStorage.setItem("layout", JSON.stringify(kept));
    return true;
  },
});

/** Adds a checkbox that is remembered, and gives it. */
function addSwitch(parent, label, onChange, isUsuallyOn = true) {
  const [row, key] = [add(parent, "label"), `${parent.id}: ${label}`];
  const box = add(row, "input", { type: "checkbox" });
  row.append(label);
  box.checked = layout[key] ?? isUsuallyOn;
  box.onchange = () => onChange((layout[key] = box.checked));
  return box;
}

/** Keeps what is chosen, and leaves an unchanged list alone so that it can stay open. */
function setOptions(select, names) {
  if (JSON.stringify(names) === JSON.stringify([...select.options].map((option) => option.value))) return;
  const chosen = select.value;
  select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

/** Asks for a name, and for one of some `choices`. It gives nothing if the user declines. */
function askName(title, usual, { label = "", choices = [] } = {}) {
  const [dialog, answer] = [byId("question"), byId("answer")];
  [byId("question-title").textContent, answer.value] = [title, usual];
  byId("choice-label").hidden = !choices.length;
  byId("choice-label").firstChild.textContent = label;
  byId("choice").replaceChildren(...choices.map((choice) => new Option(choice)));
  dialog.returnValue = "";
  dialog.showModal();
  answer.select();
  byId("accept").onclick = () => answer.value.trim() && dialog.close("accepted");
  byId("cancel").onclick = () => dialog.close();
  answer.onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), byId("accept").click());
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue && { name: answer.value.trim(), choice: byId("choice").selectedIndex });
  });
}

const isTyping = ({ target }) => target.matches("textarea, select, input:not([type=checkbox])") || document.querySelector("dialog[open]");

function showTab(name) {
  layout.tab = name;
  for (const tab of document.querySelectorAll("[role=tab]")) {
    tab.ariaSelected = tab.dataset.tab === name;
    byId(tab.dataset.tab).hidden = tab.dataset.tab !== name;
  }
  dispatchEvent(new Event("tabchange"));
}

for (const tab of document.querySelectorAll("[role=tab]")) tab.onclick = () => showTab(tab.dataset.tab);

for (const [name, sizeAt] of [
  ["side", ({ clientX }) => 1 - clientX / innerWidth],
  ["foot", ({ clientY }) => 1 - clientY / innerHeight],
]) {
  const handle = byId(`${name}-handle`);
  const apply = () => layout[name] && document.body.style.setProperty(`--${name}`, `${100 * layout[name]}%`);
  handle.onpointerdown = ({ pointerId }) => handle.setPointerCapture(pointerId);
  handle.onpointermove = (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    layout[name] = Math.min(Math.max(sizeAt(event), 0.1), 0.75);
    apply();
  };
  apply();
}
