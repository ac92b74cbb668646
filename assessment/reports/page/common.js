// What the scripts of the report and of the console share. A mission's names reach the page only as text nodes.

const byId = (id) => document.getElementById(id);

/** Adds an element to a parent, in the parent's namespace unless it starts a drawing. */
function add(parent, tag, attributes = {}, text = "") {
  const namespace = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

/** The index of the last of some rising times that is not after `time`, or else 0. */
function indexAt(times, time) {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The greatest of 1, 2, 5, 10 and so on, or of their tenths, that is no more than `most`. */
function roundNumber(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([5, 2].find((digit) => digit * power <= most) ?? 1);
}

/** Minutes and seconds. */
function clockText(time, decimals = 1) {
  const rounded = Number(time.toFixed(decimals));
  const seconds = rounded % 60;
  return `${Math.floor(rounded / 60)}:${seconds < 10 ? "0" : ""}${seconds.toFixed(decimals)}`;
}
