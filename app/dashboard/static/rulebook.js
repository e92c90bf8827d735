// Edit a rule where it stands: its row borrows the form of the edit page.

document.addEventListener("click", async (event) => {
  const row = event.target.closest(".rules > li");
  const link = event.target.closest("a");
  if (!row || !link || event.ctrlKey || event.metaKey) return;
  const open = row.querySelector(".editor");
  if (open && (open.contains(link) || "edit" in link.dataset)) {
    event.preventDefault();
    open.hidden = !open.hidden; // what was typed stays
  } else if ("edit" in link.dataset) {
    event.preventDefault();
    const html = await fetch(link.href).then((reply) => reply.text()).catch(() => "");
    const form = new DOMParser().parseFromString(html, "text/html").querySelector("main form[action$='/edit']");
    if (!form) return location.assign(link.href);
    form.classList.add("editor");
    form.append(row.querySelector("[name=back]").cloneNode());
    row.append(form);
    form.elements.title.focus();
  }
});

// Any other decision reloads the page, which would take unsaved words with it.
document.addEventListener("input", (event) => event.target.closest(".editor")?.classList.add("changed"));
addEventListener("beforeunload", (event) => {
  if (document.querySelector(".editor.changed:not([hidden], [aria-busy])")) event.preventDefault();
});
