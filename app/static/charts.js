// Draws each [data-chart] box, and redraws it when a refresh changes its data.

// Mid tones, which read on both the light and the dark page.
const COLOURS = ["#199a6e", "#4a86de", "#d08f12", "#d5584a", "#9168dd", "#7b8696"];
Chart.defaults.color = "#788394";
Chart.defaults.borderColor = "#78839433";

function configure({ type, labels, series, percent, range }) {
  const format = percent ? { style: "percent", minimumFractionDigits: 0, maximumFractionDigits: 0 } : {};
  const [min, max] = range ?? [0, percent ? 1 : undefined];
  const shorten = (label) => (label.length > 22 ? `${label.slice(0, 21)}…` : label);
  return {
    type,
    data: {
      labels: labels.map((label) => shorten(String(label))),
      datasets: series.map((one, index) => ({
        backgroundColor: COLOURS[index % COLOURS.length],
        borderColor: COLOURS[index % COLOURS.length],
        borderRadius: 3,
        clip: false,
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
        y: { min, max, ticks: { format, precision: max ? 2 : 0 } },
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
