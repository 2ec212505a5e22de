"use strict";

// The turn that the address names, unless it names a place on the page too.
if (!location.hash) document.querySelector(".wanted")?.scrollIntoView({ block: "center" });
