// Keyboard shortcuts. They rest while a field has the focus or a dialog is open.

const NAMES = { ArrowDown: "↓", ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
const TYPING = "select, textarea, input:not([type=checkbox], [type=radio])";

/** Those in force, each `{ keys, does, run, repeats }`. Unless it `repeats`, a held key counts once. */
export const bindings = new Set();
export const keyName = (key) => NAMES[key] ?? key;

export function bind(list, signal) {
  for (const binding of list) bindings.add(binding);
  signal?.addEventListener("abort", () => list.forEach((binding) => bindings.delete(binding)));
}

/** Caps Lock changes nothing, and a keyboard without Latin letters goes by their places. */
export function keyOf(event) {
  if (/^\p{L}$/u.test(event.key) && !/[a-z]/i.test(event.key)) return event.code.replace("Key", "").toLowerCase();
  return event.key?.length === 1 ? event.key.toLowerCase() : event.key;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches?.(TYPING)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const key = keyOf(event);
  const binding = [...bindings].find(({ keys }) => keys.includes(key));
  if (!binding) return;
  event.preventDefault();
  if (binding.repeats || !event.repeat) binding.run(event);
});
