// Decisions are sent one after another while the page stays, so that no key press is lost.

const main = document.querySelector("main");
const shown = () => [...main.querySelectorAll("[data-item]:not([hidden])")];
const csrf = document.querySelector("[name=csrf]").value;
const store = `decisions ${location.pathname} ${csrf}`;
const decisions = JSON.parse(sessionStorage.getItem(store) ?? "[]");
// An item keeps its element, and so whatever was typed in it.
const known = new Map(shown().map((item) => [item.dataset.item, item]));
let sending = Promise.resolve();

async function send(action, fields) {
  const reply = await fetch(action, { method: "POST", body: new URLSearchParams(fields), headers: { Accept: "application/json" } }).catch(() => null);
  const answer = (await reply?.json().catch(() => null)) ?? {};
  return answer.location ? null : (answer.detail ?? "okl did not answer. Try again.");
}

async function complain(text) {
  // By the address that the page loaded it from, or it would run a second time.
  const { inline } = await import(document.querySelector("script[src*='/forms.js']").src);
  const toast = Object.assign(document.createElement("div"), { className: "toast alarm", role: "alert" });
  toast.appendChild(document.createElement("p")).append(...inline(text));
  main.querySelector(".toast")?.remove();
  main.prepend(toast);
}

async function redraw() {
  const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const focused = document.activeElement;
  for (const item of fresh.querySelectorAll("[data-item]")) {
    if (known.has(item.dataset.item)) item.replaceWith(known.get(item.dataset.item));
    else known.set(item.dataset.item, item);
  }
  main.replaceChildren(...fresh.querySelector("main").childNodes);
  main.querySelectorAll("[data-reveal]").forEach((button, place) => {
    button.dataset.reveal = button.closest("[data-item]").querySelector("[id^=edit-]").id = `edit-${place}`;
  });
  (main.contains(focused) ? focused : shown()[0])?.focus({ preventScroll: true });
}

async function decide(fields, item) {
  const problem = await send("/queue/decide", fields);
  if (!problem) await redraw();
  if (item) item.hidden = false;
  if (problem) return complain(problem);
  decisions.push({ receipts: main.querySelector("[name=receipts]").value, key: item?.dataset.item });
}

async function undo() {
  if (!decisions.length) return;
  const { receipts, key } = decisions.pop();
  const problem = await send("/queue/undo", { csrf, receipts });
  if (problem) return complain(problem);
  await redraw();
  known.get(key)?.focus();
}

function inTurn(step) {
  sending = sending
    .then(step)
    .catch(() => location.reload())
    .then(() => sessionStorage.setItem(store, JSON.stringify(decisions)));
}

main.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.getAttribute("action").startsWith("/queue/")) return;
  event.preventDefault();
  event.stopPropagation();
  if (form.elements.receipts) {
    if (decisions.at(-1)?.receipts !== form.elements.receipts.value) decisions.push({ receipts: form.elements.receipts.value });
    return inTurn(undo);
  }
  const item = form.closest("[data-item]");
  const fields = new FormData(form, event.submitter);
  // Accepting an item takes the words that were typed in it.
  const typed = [...(item?.querySelectorAll("[name=title], [name=body]") ?? [])];
  for (const field of typed) {
    if (field.value === field.defaultValue) fields.delete(field.name);
    else fields.set(field.name, field.value);
  }
  if (item) {
    const place = shown().indexOf(item);
    item.hidden = true;
    (shown()[place] ?? shown().at(-1))?.focus();
  }
  inTurn(() => decide(fields, item));
});

main.ownerDocument.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (event.key !== "u" || isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.stopPropagation();
  inTurn(undo);
}, { capture: true });

shown()[0]?.focus({ preventScroll: true });
