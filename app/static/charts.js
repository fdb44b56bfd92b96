// Draws each [data-chart] box, and redraws it when a refresh changes its data.

// Mid tones, which read on both the light and the dark page.
const COLOURS = ["#199a6e", "#4a86de", "#d08f12", "#d5584a", "#9168dd", "#7b8696", "#d660b0", "#1aa5b8"];
const SHAPES = ["circle", "rect", "triangle", "rectRot", "crossRot", "cross", "star", "rectRounded"];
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

// Each point's interval as a bar, and the target as a dashed line.
const guides = {
  id: "guides",
  beforeDatasetsDraw(chart, _, { target }) {
    const { ctx, chartArea, scales } = chart;
    const stroke = (x1, y1, x2, y2) => {
      ctx.beginPath();
      ctx.moveTo(x1, y1);
      ctx.lineTo(x2, y2);
      ctx.stroke();
    };
    ctx.save();
    ctx.globalAlpha = 0.55;
    for (const { index } of chart.getSortedVisibleDatasetMetas()) {
      const { borderColor, data } = chart.data.datasets[index];
      ctx.strokeStyle = borderColor;
      for (const point of data.filter(hasInterval)) {
        const x = scales.x.getPixelForValue(point.x);
        const ends = [point.low, point.high].map((value) => scales.y.getPixelForValue(value));
        stroke(x, ends[0], x, ends[1]);
        for (const y of ends) stroke(x - 3, y, x + 3, y);
      }
    }
    if (target != null) {
      const y = scales.y.getPixelForValue(target);
      ctx.globalAlpha = 1;
      ctx.strokeStyle = Chart.defaults.color;
      ctx.setLineDash([6, 4]);
      stroke(chartArea.left, y, chartArea.right, y);
    }
    ctx.restore();
  },
};

const hasInterval = (point) => point.low != null && point.high != null;

// Lines through points {x, y, low, high, note}. `money` makes x an amount.
// With `categories`, x is a position among them, and points stand side by side without lines.
function configureXY({ x, y, series, percent, money, target, categories }) {
  const points = series.flatMap((one) => one.points);
  const heights = [target, ...points.flatMap((p) => [p.y, p.low, p.high])].filter((h) => h != null);
  const yFormat = percent ? { style: "percent", minimumFractionDigits: 0, maximumFractionDigits: 1 } : { maximumSignificantDigits: 3 };
  const showY = (value) => value.toLocaleString("en", yFormat);
  const showX = (value) =>
    categories?.[Math.round(value)] ??
    value.toLocaleString("en", { minimumFractionDigits: money && value % 1 ? 2 : 0, maximumFractionDigits: 2 });
  const aside = (index) => (categories ? (0.7 * (index + 0.5)) / series.length - 0.35 : 0);
  const namedAxis = categories && {
    min: -0.5,
    max: categories.length - 0.5,
    afterBuildTicks: (axis) => (axis.ticks = categories.map((_, value) => ({ value }))),
    ticks: { callback: showX, autoSkip: false, maxRotation: 90 },
  };
  const describe = ({ dataset, raw }) =>
    `${dataset.label}: ${showY(raw.y)}${hasInterval(raw) ? ` (${showY(raw.low)} to ${showY(raw.high)})` : ""}`;
  return {
    type: "line",
    plugins: [guides],
    data: {
      datasets: series.map((one, index) => ({
        label: one.label,
        data: one.points.map((point) => ({ ...point, x: point.x + aside(index) })),
        showLine: !categories,
        backgroundColor: COLOURS[index % COLOURS.length],
        borderColor: COLOURS[index % COLOURS.length],
        borderWidth: 2,
        clip: false,
        pointStyle: SHAPES[index % SHAPES.length],
        pointRadius: 4,
        pointHoverRadius: 6,
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "nearest", intersect: false },
      plugins: {
        guides: { target },
        legend: { display: series.length > 1, position: "bottom", labels: { usePointStyle: true, boxHeight: 7 } },
        tooltip: {
          usePointStyle: true,
          callbacks: {
            title: ([{ raw }]) => `${x}: ${showX(raw.x)}`,
            label: describe,
            afterLabel: ({ raw }) => raw.note ?? "",
          },
        },
      },
      scales: {
        x: { type: "linear", title: { display: true, text: x }, grid: { display: false }, ticks: { callback: showX, maxRotation: 0 }, ...namedAxis },
        y: {
          title: { display: true, text: y },
          suggestedMin: Math.min(...heights),
          suggestedMax: Math.max(...heights),
          ticks: { callback: showY, maxTicksLimit: 8 },
        },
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
    const drawing = JSON.parse(box.dataset.chart);
    new Chart(canvas, drawing.type === "xy" ? configureXY(drawing) : configure(drawing));
  }
}

document.addEventListener("htmx:after:swap", drawAll);
drawAll();
