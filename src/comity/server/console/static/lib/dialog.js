import { h } from "./dom.js";
import { button, form } from "./parts.js";

/** A modal dialog. `content(close)` builds its inside. Gives what `close` is given or, on Escape, nothing. */
export function dialog(title, content) {
  return new Promise((resolve) => {
    const close = (value) => {
      element.close();
      element.remove();
      resolve(value);
    };
    const element = h("dialog", { "aria-label": title, onclose: () => close() }, h("h2", title), content(close));
    document.body.append(element);
    element.showModal();
  });
}

/** A dialog with a form. Gives `submit`'s result, or else the fields' values, or nothing if cancelled.
 * With `cautious`, Enter cancels. */
export function ask(title, content, { label = "OK", kind = "primary", cautious = false, submit = () => {} } = {}) {
  return dialog(title, (close) => {
    const confirm = h("button", { class: kind }, label);
    const element = form(async (values, self) => close((await submit(values, self)) ?? values), content);
    const cancel = button("Cancel", () => close());
    (cautious ? cancel : confirm).autofocus = !element.querySelector("input, select, textarea");
    element.append(h(".row.end", cancel, confirm));
    return element;
  });
}

/** A dialog with only something to read. */
export const tell = (title, ...content) =>
  dialog(title, (close) => h(".stack", content, h(".row.end", button("Close", () => close()))));
