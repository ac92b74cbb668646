// The report's map, plots, time slider and list of events. `report.html#t=90` opens at 90 s.

const run = JSON.parse(byId("run").textContent);

/** The time that the page shows. */
const clock = {
  time: run.duration,
  listeners: [],
  set(time) {
    this.time = Math.min(Math.max(time, 0), run.duration);
    for (const listener of this.listeners) listener(this.time);
  },
};

const map = createMap({ bounds: () => run.bounds });
{
  if (run.relief) map.showGround(run.relief);
  map.showPlan(run.plan);
  map.showRun(run);
  map.fit();
  const leadUps = [...document.querySelectorAll(".lead-up script")].map((it) => [it.previousElementSibling, JSON.parse(it.textContent)]);
  let cursors = [];
  const moveCursors = (time) => cursors.forEach((move) => move(time));
  const plot = () => {
    cursors = [[byId("plots"), run], ...leadUps].map(([parent, data]) => drawPlots(parent, data, (time) => clock.set(time)));
    moveCursors(clock.time);
  };
  plot();
  clock.listeners.push(map.showTime, moveCursors);
  addEventListener("resize", () => (map.fit(), plot()));
  // The page is laid out for paper only after this event, so the class gives it the width of paper at once.
  for (const [event, isPrinted] of [["beforeprint", true], ["afterprint", false]]) {
    addEventListener(event, () => {
      document.body.classList.toggle("printed", isPrinted);
      for (const details of document.querySelectorAll("details")) details.open = isPrinted;
      map.fit();
      plot();
    });
  }
}

{
  const [slider, play, events] = ["slider", "play", "events"].map(byId);
  const percent = (time) => `${(100 * time) / (run.duration || 1)}%`;
  for (const { time, kind } of run.moments) add(byId("marks"), "i", { class: kind, style: `left: ${percent(time)}` });
  for (const { name, from, to } of run.phases) {
    add(byId("phases"), "span", { title: name, style: `left: ${percent(from)}; width: ${percent(to - from)}` }, name);
  }

  const rows = [...events.querySelectorAll("button")];
  clock.listeners.push((time) => {
    slider.value = time;
    byId("clock").textContent = `${clockText(time)} / ${clockText(run.duration)}`;
    const latest = rows.findLast((row) => Number(row.dataset.time) <= time);
    if (latest && !latest.classList.contains("latest")) {
      const offset = latest.offsetTop - events.scrollTop;
      if (offset < 0 || offset > events.clientHeight - latest.offsetHeight) events.scrollTop += offset - events.clientHeight / 2;
    }
    for (const row of rows) {
      row.classList.toggle("latest", row === latest);
      row.classList.toggle("future", Number(row.dataset.time) > time);
    }
  });

  let request = null;
  function pause() {
    cancelAnimationFrame(request);
    [request, play.textContent] = [null, "Play"];
  }
  function advance(before) {
    request = requestAnimationFrame((now) => {
      clock.set(clock.time + (byId("rate").value * (now - (before ?? now))) / 1000);
      if (clock.time < run.duration) advance(now);
      else pause();
    });
  }
  play.onclick = () => {
    if (request !== null) return pause();
    if (clock.time >= run.duration) clock.set(0);
    play.textContent = "Pause";
    advance();
  };
  slider.oninput = () => clock.set(Number(slider.value));

  document.addEventListener("click", ({ target }) => {
    const time = Number(target.closest("[data-time]")?.dataset.time);
    if (Number.isNaN(time) || target.closest("video")) return;
    pause();
    clock.set(time);
    const point = run.moments.find((moment) => moment.time === time && moment.point)?.point;
    if (point) map.reveal(point);
    if (!target.closest(".playback")) byId("map").scrollIntoView({ behavior: "smooth", block: "center" });
  });

  function showAskedTime() {
    const asked = Number.parseFloat(new URLSearchParams(location.hash.slice(1)).get("t"));
    clock.set(Number.isFinite(asked) ? asked : run.duration);
  }
  addEventListener("hashchange", showAskedTime);
  showAskedTime();
}
