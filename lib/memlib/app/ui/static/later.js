// data-later="ADDRESS": a part that is slow to work out. The page is shown first, and the part when it is ready.
"use strict";

for (const part of document.querySelectorAll("[data-later]")) {
  fetch(part.dataset.later)
    .then((response) => response.text())
    .then((text) => {
      const answer = new DOMParser().parseFromString(text, "text/html");
      part.replaceChildren(...(answer.querySelector(".failure")?.querySelectorAll("p:not(.row)") ?? answer.body.childNodes));
    })
    .catch(() => (part.textContent = "mem ui did not answer. Is it still running?"))
    .finally(() => part.removeAttribute("aria-busy"));
}
