// The browser's history keeps a trial, so that Back from a lesson finds it as it was left.

const results = document.getElementById("results");
const fields = [...document.querySelectorAll("main .field :is(input, textarea)")];

if (history.state) {
  results.innerHTML = history.state.results; // the server's own, escaped markup
  fields.forEach((field, place) => (field.value = history.state.typed[place]));
}
new MutationObserver(() => {
  history.replaceState({ results: results.innerHTML, typed: fields.map((field) => field.value) }, "");
}).observe(results, { childList: true });
