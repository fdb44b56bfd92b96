// Draws each [data-chart] box, and redraws it when a refresh changes its data.

const dark = matchMedia("(prefers-color-scheme: dark)").matches;
const COLOURS = dark
  ? ["#35b88a", "#6fa3ef", "#e0a93b", "#f08a7e", "#b79cf0", "#9aa5b5"]
  : ["#0b8a5f", "#3b76d0", "#d08700", "#c0392b", "#7c52c9", "#66717f"];
Chart.defaults.color = dark ? "#a0a9b8" : "#566070";
Chart.defaults.borderColor = dark ? "#2e3746" : "#e6ebe8";

function configure({ type, labels, series, percent }) {
  const format = percent ? { style: "percent" } : {};
  const shorten = (label) => (label.length > 22 ? `${label.slice(0, 21)}…` : label);
  return {
    type,
    data: {
      labels: labels.map((label) => shorten(String(label))),
      datasets: series.map((one, index) => ({
        backgroundColor: COLOURS[index % COLOURS.length],
        borderColor: COLOURS[index % COLOURS.length],
        borderRadius: 3,
        maxBarThickness: 56,
        ...one,
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      plugins: { legend: { display: series.length > 1 } },
      scales: {
        x: { grid: { display: false } },
        y: { min: 0, max: percent ? 1 : undefined, ticks: { format, precision: percent ? 2 : 0 } },
      },
    },
  };
}

const drawn = new WeakMap();

function drawAll() {
  for (const box of document.querySelectorAll("[data-chart]")) {
    if (drawn.get(box) === box.dataset.chart) continue;
    drawn.set(box, box.dataset.chart);
    const canvas = box.firstElementChild ?? box.appendChild(document.createElement("canvas"));
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, configure(JSON.parse(box.dataset.chart)));
  }
}

document.addEventListener("htmx:after:swap", drawAll);
drawAll();
