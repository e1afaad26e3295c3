import { h, render } from "./dom.js";
import { banner, button, form } from "./parts.js";

/**
 * Asks before doing something. `run` is given the fields in `body`; if it fails, the dialog stays
 * and says why. Resolves to whether it was done. Focus starts on Cancel unless a field asks for it,
 * so that a stray Enter changes nothing.
 */
export function confirm({ title, body, action, danger, run }) {
  const dialog = document.createElement("dialog");
  dialog.ariaLabel = title;
  let busy = false;

  async function submit(fields) {
    if (busy) return;
    busy = true;
    draw();
    try {
      await run(fields);
      dialog.close("done");
    } catch (failure) {
      busy = false;
      draw(failure.message);
      if (!dialog.open) toast(failure.message);
    }
  }

  const draw = (failure) =>
    render(
      dialog,
      form(
        "form.stack",
        submit,
        h("h2", null, title),
        body,
        failure && banner("bad", failure),
        h(
          "footer",
          null,
          button(run ? "Cancel" : "Close", () => dialog.close(), { autofocus: true }),
          run &&
            h(
              "button.primary",
              { class: danger && "danger", "aria-disabled": busy && "true" },
              action,
            ),
        ),
      ),
    );

  draw();
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    };
  });
}

let fading;

/** Says for a few seconds what has been done. */
export function toast(text) {
  const place = document.getElementById("toast");
  place.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => (place.textContent = ""), 6000);
}
