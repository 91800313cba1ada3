import { previewDraft } from "./draft.js";
import { guardInput } from "./input.js";
import { showFault } from "./screens.js";
import { page } from "./study.js";
import { unlockOnTap } from "./voice.js";
import { visit } from "./visit.js";

// A resume link pasted over this page changes only the hash, which loads nothing by itself.
addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());

guardInput();
unlockOnTap();
(page.draft ? previewDraft(page.draft) : visit()).catch(showFault);
