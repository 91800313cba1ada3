import { guardInput } from "./input.js";
import { showOutcome } from "./screens.js";
import { unlockOnTap } from "./voice.js";
import { visit } from "./visit.js";

// A fault of ours must not leave someone before a dead screen. Trying again resumes the run.
addEventListener("unhandledrejection", (event) => showOutcome("error", { detail: event.reason }));
// A resume link pasted over this page changes only the hash, which loads nothing by itself.
addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());

guardInput();
unlockOnTap();
visit();
