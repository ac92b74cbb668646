// Plots against time, with a cursor that can be dragged.

/** Draws a run's plots into a parent, and gives a function that moves their cursors to a time. */
function drawPlots(parent, run, seek) {
  parent.replaceChildren();
  // All are laid out before any is measured.
  const figures = run.plots.map(() => add(parent, "figure"));
  const cursors = run.plots.map((plot, index) => drawPlot(plot, figures[index], run, seek));
  return (time) => cursors.forEach((move) => move(time));
}

function drawPlot(plot, figure, run, seek) {
  const caption = add(figure, "figcaption");
  add(caption, "h3", {}, `${plot.title} (${plot.unit})`);
  const svg = add(figure, "svg", { role: "img", "aria-label": plot.title });
  // So that it shrinks to fit a printed page.
  svg.setAttribute("viewBox", `0 0 ${svg.clientWidth} ${svg.clientHeight}`);
  const [start, span] = [run.start ?? 0, run.duration - (run.start ?? 0)];
  const [left, right, top, bottom] = [40, svg.clientWidth - 14, 8, svg.clientHeight - 20];

  const values = [...plot.series.flatMap((series) => series.values), ...plot.limits].filter((value) => value !== null);
  const least = values.reduce((a, b) => Math.min(a, b), plot.from_zero ? 0 : (values[0] ?? 0));
  const most = values.reduce((a, b) => Math.max(a, b), least + 0.1);
  const step = roundNumber((most - least) / 2.5);
  const [first, last] = [Math.floor(least / step), Math.ceil(most / step)];
  const x = (time) => left + ((right - left) * (time - start)) / (span || 1);
  const y = (value) => bottom - ((bottom - top) * (value / step - first)) / (last - first);
  const level = (value, kind) => add(svg, "line", { x1: left, x2: right, y1: y(value), y2: y(value), class: kind });

  for (let tick = first; tick <= last; tick++) {
    level(tick * step, "grid");
    add(svg, "text", { x: left - 6, y: y(tick * step) + 4, "text-anchor": "end" }, Number((tick * step).toFixed(3)));
  }
  const shortest = (span * 70) / (right - left);
  const interval = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600].find((seconds) => seconds >= shortest) ?? 600 * Math.ceil(shortest / 600);
  for (let time = interval * Math.ceil(start / interval); time <= run.duration; time += interval) {
    add(svg, "text", { x: x(time), y: bottom + 15, "text-anchor": "middle" }, clockText(time, 0));
  }
  for (const limit of plot.limits) {
    level(limit, "limit");
    add(svg, "text", { x: left + 4, y: y(limit) + 12 }, "limit");
  }
  if (typeof plot.failure === "number") {
    add(svg, "line", { x1: x(plot.failure), x2: x(plot.failure), y1: top, y2: bottom, class: "limit" });
  }

  const measured = plot.series.filter(({ values }) => values.some((value) => value !== null));
  const readouts = measured.map(({ track: index, values, times: ownTimes, name, colour }) => {
    const track = name ? { name, colour } : run.tracks[index];
    const times = ownTimes ?? run.tracks[index].times;
    // A value that was not measured leaves a gap.
    const stroke = (value, at) =>
      value === null ? "" : `${(values[at - 1] ?? null) === null ? "M" : "L"}${x(times[at]).toFixed(1)},${y(value).toFixed(1)}`;
    add(svg, "path", { d: values.map(stroke).join(""), color: track.colour });
    const readout = add(caption, "span");
    add(readout, "span", { style: `color: ${track.colour}` }, "● ");
    const text = add(readout, "span");
    return (time) => (text.textContent = `${track.name} ${values[indexAt(times, time)]?.toFixed(plot.decimals) ?? "–"}`);
  });
  const cursor = add(svg, "line", { y1: top, y2: bottom, class: "cursor" });
  svg.onpointerdown = svg.onpointermove = ({ buttons, clientX }) => {
    if (buttons) seek(start + (span * (clientX - svg.getBoundingClientRect().left - left)) / (right - left));
  };
  return (time) => {
    time = Math.min(Math.max(time, start), run.duration);
    cursor.setAttribute("transform", `translate(${x(time)})`);
    readouts.forEach((show) => show(time));
  };
}
