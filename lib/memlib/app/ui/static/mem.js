// Keys, searching as you type, and selecting. Pages are made by the server; attributes say what is wanted.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const TYPED_IN = "textarea, select, input:not([type=checkbox])";

// data-key="e" or "g m": the key presses that element, or puts the cursor in it.
let prefix = "";
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (target.matches(TYPED_IN)) {
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) target.form?.requestSubmit();
    if (key === "Enter" && target.matches(".menu input")) {
      event.preventDefault(); // or the form's first button would be pressed, not the menu's
      target.closest(".menu").querySelector("button").click();
    }
    if (key === "Escape") {
      event.preventDefault();
      target.closest("details[open]")?.removeAttribute("open");
      target.blur();
    }
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const wanted = prefix + key;
  prefix = wanted === "g" ? "g " : "";
  const element = all("[data-key]").find((each) => each.dataset.key === wanted);
  if (element) {
    event.preventDefault();
    if (event.repeat) return; // a held key must not settle what has not been read
    element.matches(TYPED_IN) ? element.focus() : element.click();
  } else if (wanted === "j" || wanted === "k") {
    const items = all(".list .item");
    const at = items.findIndex((each) => each.closest("li").contains(target));
    items[Math.max(0, at + (wanted === "j" ? 1 : -1))]?.focus();
  } else if (wanted === "x") {
    target.closest("li")?.querySelector("[type=checkbox]")?.click();
  }
});

// A form with data-live="ID" renews that element as its fields change.
let pending;
async function renew(form, isTyping) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const fields = [...new FormData(form)].filter(([, value]) => value);
  const address = `${form.getAttribute("action")}?${new URLSearchParams(fields)}`;
  await new Promise((resolve) => setTimeout(resolve, isTyping ? 120 : 0));
  try {
    const text = await (await fetch(address, { signal })).text();
    const fresh = new DOMParser().parseFromString(text, "text/html").getElementById(form.dataset.live);
    if (!fresh) return location.assign(address);
    document.getElementById(form.dataset.live).replaceWith(fresh);
    // One word is one step of Back, not one for each letter.
    history[isTyping && history.state?.isTyping ? "replaceState" : "pushState"]({ isTyping }, "", address);
    shown = location.search;
  } catch {
    if (!signal.aborted) location.assign(address);
  }
}

// What was done is said once, and is no part of a bookmark.
const address = new URL(location);
if (address.searchParams.has("done")) {
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
}
let shown = location.search;
addEventListener("popstate", () => shown !== location.search && location.reload());

document.addEventListener("input", ({ target }) => {
  if (target.form?.dataset.live) renew(target.form, target.matches("input:not([type=checkbox])"));
  else if (target.matches("[data-submit]")) target.form.requestSubmit();
});

// data-selects="FORM" ticks every row of that form, and data-selected shows how many are.
document.addEventListener("change", ({ target }) => {
  const master = document.querySelector("[data-selects]");
  if (!master || target.type !== "checkbox") return;
  const rows = all(`[form=${master.dataset.selects}][name=id]`);
  const matching = master.form.elements.matching;
  if (target === master || (target === matching && target.checked)) {
    for (const row of rows) row.checked = target.checked;
  }
  const ticked = rows.filter((row) => row.checked).length;
  master.checked = ticked === rows.length;
  master.indeterminate = ticked > 0 && !master.checked;
  if (matching && !master.checked) matching.checked = false;
  document.querySelector("[data-selected]").textContent = `${matching?.checked ? "All" : ticked} selected`;
});

// A second press would meet the first one's change as a conflict, and hide its Undo.
let sentAt = -Infinity;
addEventListener("pageshow", () => (sentAt = -Infinity));
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (event.timeStamp - sentAt < 10_000) event.preventDefault();
  else sentAt = event.timeStamp;
});

// data-awaits="ADDRESS": the server is still at work, and that page will have more.
const awaited = document.querySelector("[data-awaits]");
async function poll(address) {
  let isLeaving = false;
  addEventListener("beforeunload", () => (isLeaving = true));
  for (let pause = 100; !isLeaving; pause = Math.min(pause * 1.5, 1000)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const answer = await fetch(address, { redirect: "manual" });
    if (!(await answer.text()).includes("data-awaits=") && !isLeaving) return location.replace(address);
  }
}
if (awaited) poll(awaited.dataset.awaits).catch(() => (awaited.textContent = "mem ui did not answer. Is it still running?"));

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-back]")) history.back();
  for (const menu of all("details.menu[open]")) menu.open = menu.contains(target);
});

// Opening a menu or a folded form puts the cursor in it.
document.addEventListener("click", (event) => {
  const details = event.target.closest(":is(.menu, .opens) > summary")?.parentElement;
  if (!details) return;
  event.preventDefault();
  details.open = !details.open;
  details.querySelector("textarea, select, input:not([type=hidden])")?.focus();
});
