// Following the latest run: its clock and buttons, its tracks on the map, and its plots.

const follower = (() => {
  /** The last samples of a track may still change, so so many seconds are asked for again. */
  const OVERLAP = 2;
  /** The server thins a long track. Past this many samples it is taken afresh. */
  const MOST_SAMPLES = 8000;
  const blank = (number) => ({ number, tracks: [], plots: [], moments: [], notes: 0, duration: 0, plan: null });
  let [run, latest, isOnMap, wake] = [blank(0), {}, false, () => {}];
  const variables = new Map();

  /** Takes the samples after `since` in place of those that were there. */
  function merge({ tracks, plots, moments }, since) {
    const kept = tracks.map((_, index) => run.tracks[index]?.times.findLastIndex((time) => time <= since) + 1 || 0);
    const joined = (old, news, track) => (old ?? []).slice(0, kept[track]).concat(news);
    tracks.forEach((track, index) => {
      for (const key of ["times", "points", "yaws"]) track[key] = joined(run.tracks[index]?.[key], track[key], index);
    });
    plots.forEach((plot, index) => {
      plot.series.forEach((series, own) => (series.values = joined(run.plots[index]?.series[own].values, series.values, series.track)));
    });
    Object.assign(run, { tracks, plots, moments: run.moments.concat(moments) });
    moments.forEach(log.append);
  }

  function showPlots() {
    for (const { title } of run.plots.filter(({ title }) => !variables.has(title))) {
      variables.set(title, addSwitch(byId("variables"), title, showPlots, variables.size < 2));
    }
    const plots = run.plots.filter(({ title }) => variables.get(title).checked);
    drawPlots(byId("plots"), { ...run, plots }, () => {})(run.duration);
  }

  function showMap() {
    if (!isOnMap || latest.mission !== editor.path || !run.plan) return;
    chart.map.showRun(run);
    chart.map.showTime(run.duration);
  }

  function showControls({ is_running, status, result }) {
    document.body.classList.toggle("has-run", latest.number > 0);
    byId("start").disabled = is_running;
    for (const control of document.querySelectorAll(".while-running")) control.disabled = !is_running;
    byId("pause").textContent = is_running && status?.is_paused ? "Resume" : "Pause";
    byId("clock").textContent = status ? clockText(status.time, status.is_paused ? 3 : 1) : "";
    Object.assign(byId("progress"), { hidden: !is_running, value: status?.share_done ?? 0 });
    const state = byId("state");
    if (result) {
      if (state.dataset.folder === result.folder) return;
      state.replaceChildren();
      addVerdict(state, result);
      if (result.verdict === "invalid") {
        const [reason] = result.reasons;
        add(state, "span", { class: "why-invalid", title: reason }, reason);
        log.append({ time: status?.time ?? 0, text: `The run is invalid: ${reason}`, kind: "note" });
      }
      if (layout.tab === "runs") listRuns();
    } else {
      const doing = status?.is_paused ? "Paused" : status?.time ? "Running" : "Starting";
      state.textContent = is_running ? [doing, status?.phase].filter(Boolean).join(": ") : "";
    }
    state.dataset.folder = result?.folder ?? "";
  }

  async function poll() {
    const isOvergrown = run.tracks.some((track) => track.times.length > MOST_SAMPLES);
    const since = isOvergrown || !run.plan ? -1 : run.duration - OVERLAP;
    const news = await ask("news", { number: run.number, time: since, moments: run.moments.length, notes: run.notes });
    const [isAnother, wasRunning] = [news.number !== run.number, latest.is_running];
    if (isAnother) [run, isOnMap] = [blank(news.number), true], log.clear();
    latest = news;
    showControls(news);
    if (!isAnother && !wasRunning && !news.is_running) return;
    if (news.story) merge(news.story, isAnother ? -1 : since);
    for (const [time, text] of news.notes) {
      log.append({ time, text, kind: "note" });
      if (/^(error|warning: a request)/.test(text) && !isAnother) toast(text);
    }
    Object.assign(run, { notes: run.notes + news.notes.length, duration: news.status?.time ?? 0, plan: news.plan ?? run.plan });
    if (news.plan && isOnMap && news.mission === editor.path) chart.map.showPlan(news.plan);
    cockpit.show(news, isAnother);
    showMap();
    showPlots();
  }

  /** A page asks again only when it has its answer, so nothing piles up behind one that stalls. */
  async function follow() {
    for (;;) {
      await poll().catch((error) => (byId("state").textContent = error.message));
      await new Promise((resolve) => setTimeout((wake = resolve), latest.is_running && !document.hidden ? 200 : 1500));
    }
  }

  const request = (wish) => ask("request", wish).then(wake);
  const rate = () => Number(byId("rate").value) || null;
  byId("start").onclick = async () => {
    const path = await editor.readyPath();
    if (!path) return;
    await ask("start", { path, rate: rate() });
    showTab("vehicle");
    wake();
  };
  byId("pause").onclick = () => request(latest.status?.is_paused ? "play" : "pause");
  byId("step").onclick = () => request("step");
  byId("stop").onclick = () => request("stop");
  byId("rate").value = layout.rate ?? "1";
  byId("rate").onchange = () => {
    layout.rate = byId("rate").value;
    if (latest.is_running) request({ rate: rate() });
  };
  // The tracks of a run that is over give way to the mission as it is edited.
  addEventListener("checked", () => ((isOnMap = Boolean(latest.is_running)), showMap()));
  new ResizeObserver(showPlots).observe(byId("plots").parentNode);

  return { follow };
})();
