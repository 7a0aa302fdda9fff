import { h } from "./dom.js";

const MOST = 3;

/** A passing note. It replaces the one before, unless that tells of another error. */
export function toast(text, tone) {
  const shelf = document.getElementById("toasts");
  const note = h("p.toast", { class: tone, onclick: () => note.remove() }, text);
  for (const other of [...shelf.children]) {
    if (!other.matches(".danger") || other.textContent === note.textContent || shelf.children.length >= MOST) other.remove();
  }
  shelf.append(note);
  setTimeout(() => note.remove(), tone === "danger" ? 9000 : 4000);
}

export const toastError = (error) => toast(error.message, "danger");
