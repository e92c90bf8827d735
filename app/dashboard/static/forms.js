// Forms are posted from here, so that a refusal shows beside what was typed and loses none of it.

const busy = () => document.querySelector("form[aria-busy]");

function complain(form, text) {
  const problem = Object.assign(document.createElement("p"), { className: "problem", role: "alert" });
  problem.textContent = text;
  problem.dataset.passing = "";
  if (form.matches(".inline")) form.parentElement.append(problem);
  else form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

async function post(form, submitter) {
  const fields = new FormData(form, submitter);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const reply = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" } });
  return reply.json();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post" || "page" in form.dataset) return;
  event.preventDefault();
  if (busy() || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  document.querySelector("[data-passing]")?.remove();
  form.ariaBusy = "true";
  const answer = await post(form, event.submitter).catch(() => ({ detail: "The server did not answer. Try again." }));
  if (!answer.location) {
    form.ariaBusy = null;
    complain(form, answer.detail);
  } else if (answer.location === location.pathname + location.search) {
    location.reload();
  } else {
    location.assign(answer.location);
  }
});

// A page that the Back button restores would still be waiting for its form.
addEventListener("pageshow", () => busy()?.removeAttribute("aria-busy"));
