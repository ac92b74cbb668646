// The choice of how the console reaches a vehicle: directly, or as a STANAG 4586 control station.

const station = (() => {
  /** No message tells of these. */
  const UNTOLD = { brake: null, steer: null, is_reversing: false };
  let vehicle = 0;

  /** Gives the gauges to show: over the link, what its telemetry says. */
  function show(link, chosen, direct) {
    const [select, own] = [byId("link"), link?.vehicles[(vehicle = chosen)]];
    select.options[1].disabled = !link;
    select.title = link ? "" : "For STANAG 4586, start the console with --stanag";
    if (select.ariaBusy !== "true") select.value = own ? "stanag" : "direct";
    byId("link-state").hidden = !own;
    if (!own) return direct;
    const standing = !own.gauges ? "No answer yet" : own.is_in_control ? `Mode: ${own.mode}` : "Another station has control";
    const traffic = `${link.sent} sent, ${link.received} received, ${link.dropped} dropped`;
    byId("link-state").textContent = [standing, !own.is_acknowledged && "The last order is not acknowledged", traffic].filter(Boolean).join("\n");
    return own.gauges ? { ...direct, ...UNTOLD, ...own.gauges } : direct;
  }

  byId("link").onchange = async ({ target }) => {
    target.ariaBusy = true;
    await ask("station", { vehicle, is_engaged: target.value === "stanag" }).finally(() => (target.ariaBusy = false));
  };

  return { show };
})();
