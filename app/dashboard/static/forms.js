// Forms are posted from here, so that a refusal shows beside what was typed and loses none of it.

const UNANSWERED = "okl did not answer. Try again.";
const busy = () => document.querySelector("form[aria-busy]");

// Plain text, apart from `code`.
export function inline(text) {
  const code = (name) => Object.assign(document.createElement("code"), { textContent: name });
  return text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? code(part) : part));
}

function complain(form, text) {
  const problem = Object.assign(document.createElement("p"), { className: "problem", role: "alert" });
  problem.append(...inline(text));
  problem.dataset.passing = "";
  if (form.matches(".inline")) form.parentElement.append(problem);
  else form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

async function post(form, submitter) {
  const fields = new FormData(form, submitter);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const reply = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" } });
  if (reply.headers.get("content-type").includes("json")) return reply.json();
  return { results: new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("results") };
}

function show(results) {
  const place = document.getElementById("results");
  place.replaceChildren(...results.childNodes);
  if (place.getBoundingClientRect().top > innerHeight / 2) place.scrollIntoView();
}

// A trial's last verdict was of other input.
function refuse(form, text) {
  if (form.id === "trial") document.getElementById("results").replaceChildren();
  complain(form, text);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post" || "page" in form.dataset) return;
  event.preventDefault();
  if (busy() || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  document.querySelector("[data-passing]")?.remove();
  form.ariaBusy = "true";
  const answer = await post(form, event.submitter).catch(() => ({}));
  if (!answer.location) {
    form.ariaBusy = null;
    if (answer.results) show(answer.results);
    else refuse(form, answer.detail ?? UNANSWERED);
  } else if (answer.location === location.pathname + location.search) {
    location.reload();
  } else {
    location.assign(answer.location);
  }
});

// A preview is of the files that were chosen then.
document.getElementById("import")?.addEventListener("input", () => document.querySelector("[name=apply]")?.remove());

// A page that the Back button restores would still be waiting for its form.
addEventListener("pageshow", () => busy()?.removeAttribute("aria-busy"));
