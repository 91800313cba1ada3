import { button, el } from "../dom.js";
import { viewChanged } from "../input.js";
import { setCovered } from "../sight.js";
import { text } from "../texts.js";

/** Asks a yes-or-no question in a modal dialog, which lives and dies with `parent`. */
export function confirmed(parent, { title, body, confirm, grave = false, adultsOnly = false }) {
  return new Promise((resolve) => {
    // A question that a step asks is part of that step. One from outside hides it.
    const covers = !parent.closest("main");
    const close = (result) => {
      dialog.close();
      dialog.remove();
      viewChanged();
      if (covers) setCovered(false);
      resolve(result);
    };
    const no = button("cancel", "button", () => close(false), text("general.cancel"));
    const yes = button(
      "confirm",
      `button ${grave ? "danger" : "primary"}`,
      () => close(true),
      confirm,
    );
    // A child who taps about should not be able to end the run.
    const box = el("input", { type: "checkbox", onchange: () => (yes.disabled = !box.checked) });
    yes.disabled = adultsOnly;
    const onclose = () => dialog.isConnected && close(false);
    const dialog = el(
      "dialog",
      { class: "card", "aria-labelledby": "dialog-title", onclose },
      el("h2", { id: "dialog-title" }, title),
      el("p", {}, body),
      adultsOnly && el("label", { class: "option" }, box, text("next_participant.adult")),
      el("div", { class: "actions" }, no, yes),
    );
    parent.append(dialog);
    dialog.showModal();
    no.focus();
    if (covers) setCovered(true);
    viewChanged();
  });
}
