// Draw each canvas with data-series, in the page's own colours.

const COLOURS = { "before it went live": "#98a1b3", "after it went live": "#6c6ff2" };
const DATES = {
  day: { day: "numeric", month: "short" },
  week: { day: "numeric", month: "short" },
  month: { month: "short", year: "numeric" },
  year: { year: "numeric" },
};

function overTime({ period, starts, lines }) {
  const dates = new Intl.DateTimeFormat("en-GB", { ...DATES[period], timeZone: "UTC" });
  const datasets = Object.entries(lines).map(([label, data]) => ({
    label,
    data,
    backgroundColor: COLOURS[label],
    borderRadius: 2,
    maxBarThickness: 36,
  }));
  return {
    type: "bar",
    data: { labels: starts.map((start) => dates.format(new Date(start))), datasets },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { stacked: true, grid: { display: false }, ticks: { maxRotation: 0, maxTicksLimit: 6, autoSkipPadding: 16 } },
        y: { stacked: true, beginAtZero: true, border: { display: false }, ticks: { precision: 0, maxTicksLimit: 5 } },
      },
    },
  };
}

function draw() {
  const [note, card] = [".note", ".card"].map((selector) => getComputedStyle(document.querySelector(selector)));
  Object.assign(Chart.defaults, { color: note.color, borderColor: card.borderTopColor, animation: false, maintainAspectRatio: false });
  Chart.defaults.font.family = note.fontFamily;
  Chart.defaults.plugins.legend.position = "bottom";
  Object.assign(Chart.defaults.plugins.legend.labels, { usePointStyle: true, boxWidth: 7, boxHeight: 7 });
  for (const canvas of document.querySelectorAll("[data-series]")) {
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, overTime(JSON.parse(canvas.dataset.series)));
  }
}

document.fonts.ready.then(draw);
document.addEventListener("themechange", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
