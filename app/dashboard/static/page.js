// Small behaviours, each named by a data attribute.

const POLL_MILLISECONDS = 3000;

const clicks = {
  "[data-close]": (button) => button.parentElement.remove(),
  "[data-copy]": (button) => {
    const text = document.querySelector(button.dataset.copy);
    getSelection().selectAllChildren(text);
    navigator.clipboard?.writeText(text.textContent).then(() => (button.textContent = "Copied"));
  },
  "[data-reveal]": (button) => {
    const part = document.getElementById(button.dataset.reveal);
    part.hidden = !part.hidden;
    button.ariaExpanded = !part.hidden;
    part.querySelector("input:not([type=hidden])").focus();
  },
  "[data-select-all]": (all) => {
    for (const box of document.querySelectorAll("[form=bulk]")) box.checked = all.checked;
  },
  "[data-theme-switch]": () => {
    const root = document.documentElement;
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
    document.cookie = `okl-theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
    document.dispatchEvent(new Event("themechange"));
  },
};

document.addEventListener("click", (event) => {
  for (const [selector, act] of Object.entries(clicks)) {
    const found = event.target.closest(selector);
    if (found) act(found);
  }
});

async function poll() {
  const stale = document.querySelectorAll("[data-poll]");
  if (!stale.length) return;
  const reply = document.hidden ? null : await fetch(location.href).catch(() => null);
  if (reply?.ok && !reply.redirected) {
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const part of stale) {
      const now = fresh.getElementById(part.id);
      if (!now) location.reload();
      else if (!now.isEqualNode(part)) part.replaceWith(now);
    }
  }
  setTimeout(poll, POLL_MILLISECONDS);
}
setTimeout(poll, POLL_MILLISECONDS);

// A reload returns to where the form was, which on a phone is far below.
if (document.getElementById("new-token")) history.scrollRestoration = "manual";
addEventListener("load", () => document.getElementById("new-token")?.scrollIntoView({ block: "center" }));

// On a phone these scroll sideways.
for (const here of document.querySelectorAll("nav [aria-current]")) {
  here.parentElement.scrollLeft = here.offsetLeft - here.parentElement.clientWidth / 3;
}
