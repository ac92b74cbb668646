// The mission's text: opening, checking and saving it.

const editor = (() => {
  const [area, list] = [byId("text"), byId("missions")];
  /** `saved` is the text as the file has it. A bundled mission has no `stamp`. */
  let file = { path: "", stamp: null, saved: "" };
  let [latestCheck, checkedText, shownPath] = [0, null, null];

  const isChanged = () => area.value !== file.saved;

  async function listMissions() {
    const { files, bundled, formats } = await ask("missions");
    list.replaceChildren();
    for (const [label, paths] of [["In this folder", files], ["Bundled", bundled]]) {
      if (paths.length) add(list, "optgroup", { label }).append(...paths.map((path) => new Option(path, path)));
    }
    list.value = file.path;
    setOptions(byId("export"), ["Export…", ...formats]);
    return [...files, ...bundled];
  }

  async function open(path) {
    const { text, stamp } = await ask("open", { path });
    file = { path, stamp, saved: text };
    [area.value, area.scrollTop, list.value, layout.mission] = [text, 0, path, path];
    showText();
    await check();
  }

  function showText() {
    const count = area.value.split("\n").length;
    byId("line-numbers").textContent = Array.from({ length: count }, (_, index) => index + 1).join("\n");
    byId("save").disabled = !isChanged();
    document.title = `${isChanged() ? "● " : ""}${file.path} – fieldtrial`;
    area.onscroll();
  }

  /** Says whether the text has no errors. */
  async function check() {
    const [number, { path }, text] = [++latestCheck, file, area.value];
    byId("findings").ariaBusy = true;
    const checked = await ask("check", { path, text }).catch((error) => ({ errors: error.errors ?? [error] }));
    if (number !== latestCheck) return !checked.errors;
    showFindings(checked);
    checkedText = checked.errors ? null : text;
    if (!checked.errors) {
      chart.show(checked, shownPath !== path);
      shownPath = path;
    }
    dispatchEvent(new CustomEvent("checked", { detail: { isGood: !checked.errors, isOwnMap: shownPath === path } }));
    return !checked.errors;
  }

  function showFindings({ errors = [], warnings = [] }) {
    const [findings, remarks, marked] = [byId("findings"), byId("remarks"), new Set()];
    findings.ariaBusy = false;
    [findings, remarks].forEach((parent) => parent.replaceChildren());
    if (!errors.length) add(findings, "li", { class: "pass" }, "No errors");
    for (const [tone, faults] of [["fail", errors], ["invalid", warnings]]) {
      for (const fault of faults) {
        const line = fault.file === file.path ? fault.line : 0;
        const place = line ? `Line ${line}` : [fault.file, fault.line].filter(Boolean).join(":");
        const row = add(findings, "li", { class: tone });
        add(row, "b", {}, place);
        row.append(faultText(fault));
        row.onclick = () => line && goTo(line);
        if (!line || marked.has(line)) continue;
        marked.add(line);
        add(add(remarks, "div", { class: tone, style: `top: ${line - 1}lh` }), "span", {}, fault.message);
      }
    }
  }

  function goTo(line) {
    const start = area.value.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    area.focus();
    area.setSelectionRange(start, start);
    area.scrollTop = (line - 4) * Number.parseFloat(getComputedStyle(area).lineHeight);
  }

  /** Makes changes from the map in the text, as one step that can be undone. */
  const history = [];
  async function change(...changes) {
    const before = area.value;
    let text = before;
    for (const next of changes) ({ text } = await ask("change", { site: chart.site.site, text, ...next }));
    if (area.value !== before) return toast("The text was edited meanwhile, so this change was left out.");
    history.push({ before, after: text });
    await replaceText(text);
  }

  function undo() {
    if (history.at(-1)?.after === area.value) return replaceText(history.pop().before);
  }

  function replaceText(text) {
    const { scrollTop } = area;
    Object.assign(area, { value: text, scrollTop });
    showText();
    return check();
  }

  /** Says whether the file now holds the text. */
  async function save(asksName = file.stamp === null) {
    const usual = file.stamp === null ? `${file.path}.yaml` : file.path;
    const path = asksName ? (await askName("Save the mission as", usual))?.name : file.path;
    if (!path) return false;
    const [text, isElsewhere] = [area.value, path !== file.path];
    const { stamp } = await ask("save", { path, text, stamp: isElsewhere ? null : file.stamp });
    if (shownPath === file.path) shownPath = path;
    [file, layout.mission] = [{ path, stamp, saved: text }, path];
    showText();
    if (isElsewhere) await Promise.all([listMissions(), check()]);
    return true;
  }

  const checkSoon = debounced(500, check);
  area.oninput = () => (showText(), checkSoon());
  area.onscroll = () => ["line-numbers", "remarks"].forEach((id) => (byId(id).style.translate = `0 ${-area.scrollTop}px`));
  list.onchange = () => {
    const path = list.value;
    list.value = file.path;
    if (!isChanged() || confirm(`Discard the changes to ${file.path}?`)) return open(path);
  };
  byId("save").onclick = () => save();
  byId("save-as").onclick = () => save(true);
  addEventListener("beforeunload", (event) => isChanged() && event.preventDefault());
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey)) return;
    if (event.key === "s") (event.preventDefault(), save());
    if (event.key === "z" && history.at(-1)?.after === area.value) (event.preventDefault(), undo());
  });

  return {
    listMissions,
    open,
    change,
    /** The path of the mission, once what is in the editor has been saved and has no errors. */
    async readyPath() {
      if (checkedText !== area.value && !(await check())) {
        showTab("mission");
        return toast("The mission has errors. They are listed under its text.");
      }
      return (!isChanged() || (await save())) && file.path;
    },
    get path() { return file.path; },
  };
})();
