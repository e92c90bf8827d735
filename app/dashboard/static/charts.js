// Draw each canvas with data-chart, in the page's own colours.

const [GREEN, INDIGO, AMBER, RED, VIOLET, GREY] = ["#1fae7c", "#6c6ff2", "#e9a62f", "#e8606b", "#b272e8", "#98a1b3"];
const COLOURS = {
  active: GREEN, candidate: INDIGO, quarantined: AMBER, disabled: RED, retired: VIOLET, discarded: GREY,
  fixed: GREEN, open: INDIGO, waived: AMBER, dismissed: RED, ignored: GREY,
  "before it went live": GREY, "after it went live": INDIGO,
};
const DATES = {
  day: { day: "numeric", month: "short" },
  week: { day: "numeric", month: "short" },
  month: { month: "short", year: "numeric" },
  year: { year: "numeric" },
};
// A line needs a few points to say anything.
const FEWEST_FOR_AREA = 4;

function overTime({ period, starts, lines }, area) {
  const dates = new Intl.DateTimeFormat("en-GB", { ...DATES[period], timeZone: "UTC" });
  const datasets = Object.entries(lines).map(([label, data], place) => ({
    label,
    data,
    borderColor: COLOURS[label],
    backgroundColor: COLOURS[label] + (area ? "66" : ""),
    borderWidth: area ? 1.5 : 0,
    borderRadius: 2,
    maxBarThickness: 36,
    pointRadius: 0,
    fill: place ? "-1" : "origin",
  }));
  return {
    type: area ? "line" : "bar",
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

const KINDS = {
  area: (series) => overTime(series, series.starts.length >= FEWEST_FOR_AREA),
  bars: (series) => overTime(series, false),
  ring: (counts) => ({
    type: "doughnut",
    data: {
      labels: Object.entries(counts).map(([name, count]) => `${count} ${name}`),
      datasets: [{ data: Object.values(counts), backgroundColor: Object.keys(counts).map((name) => COLOURS[name]), borderWidth: 0 }],
    },
    options: { cutout: "68%" },
  }),
};

function draw() {
  const [note, card] = [".note", ".card"].map((selector) => getComputedStyle(document.querySelector(selector)));
  Object.assign(Chart.defaults, { color: note.color, borderColor: card.borderTopColor, animation: false, maintainAspectRatio: false });
  Chart.defaults.font.family = note.fontFamily;
  Chart.defaults.plugins.legend.position = "bottom";
  Object.assign(Chart.defaults.plugins.legend.labels, { usePointStyle: true, boxWidth: 7, boxHeight: 7 });
  for (const canvas of document.querySelectorAll("[data-chart]")) {
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, KINDS[canvas.dataset.chart](JSON.parse(canvas.dataset.series)));
  }
}

document.fonts.ready.then(draw);
document.addEventListener("themechange", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
