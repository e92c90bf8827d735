// An element with data-key is pressed by that key. Inside a data-item, only while that item has the focus.

const items = () => [...document.querySelectorAll("[data-item]:not([hidden])")];
const current = () => document.activeElement.closest("[data-item]");

function moveTo(place) {
  const item = items()[Math.max(0, Math.min(place, items().length - 1))];
  item?.focus({ preventScroll: true });
  item?.scrollIntoView({ block: "nearest" });
}

function press(key) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const target = current()?.querySelector(selector) ?? document.querySelector(`${selector}:not([data-item] *)`);
  if (target?.matches("[type=search]")) target.select();
  else target?.click();
  return target;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target.matches("textarea, select, input:not([type=checkbox])")) {
    if (key === "Escape") (current() ?? target)[current() ? "focus" : "blur"]();
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) target.form?.requestSubmit();
  } else if (event.ctrlKey || event.metaKey || event.altKey || (key === "Enter" && target !== current())) {
    return;
  } else if (key === "j" || key === "k") {
    moveTo(items().indexOf(current()) + (key === "j" ? 1 : -1));
  } else if (!event.repeat && press(key)) {
    event.preventDefault();
  }
});
