import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { chosen, select } from "../lib/parts.js";
import { normName, REASONS } from "../lib/words.js";

const TYPING_PAUSE = 200;

/** The search field and the filters. `values` are the parameters of /v1/queue. */
export function filters(onChange) {
  const values = { norm: null, reason: null, search: null };
  const change = (key, value) => {
    if (values[key] === (value || null)) return;
    values[key] = value || null;
    onChange();
  };
  const choice = (key, label, options) => {
    return select({ "aria-label": label, onchange: chosen((value) => change(key, value)) }, [["", `Any ${key}`], ...options]);
  };
  let timer;
  const search = h("input", {
    type: "search",
    placeholder: "Search words and names",
    "aria-label": "Search",
    maxlength: 200,
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(() => change("search", search.value.trim()), TYPING_PAUSE);
    },
    onkeydown(event) {
      if (event.key !== "Enter") return;
      change("search", search.value.trim());
      search.blur();
    },
  });
  const norm = choice("norm", "Norm", []);
  const option = (value) => h("option", { value }, normName(value));
  const loadNorms = async () => norm.append(...(await api.get("console/norms")).map(option));
  const element = h(".filters", search, norm, choice("reason", "Reason", Object.entries(REASONS)));
  return { element, values, search, loadNorms };
}
