// Building elements. A string is always a text node, so nothing that a chatter writes can become markup.

const SVG = "http://www.w3.org/2000/svg";
const present = (value) => value != null && value !== false;
const nodes = (children) => children.flat(Infinity).filter(present);

function build(create, tag, rest) {
  const [name, ...classes] = tag.split(".");
  const element = create(name || "div");
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  element.classList.add(...classes);
  element.append(...nodes(rest));
  for (const [key, value] of Object.entries(properties)) {
    if (!present(value)) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "class") element.classList.add(value);
    else if (key === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (key === "value") element.value = value;
    else element.setAttribute(key, value === true ? "" : value);
  }
  return element;
}

/** `h("button.primary", { onclick, disabled }, "Save")`. Lists of children are flattened, and null and
 * false are left out, of attributes too. `style` is an object of CSS properties. */
export const h = (tag, ...rest) => build((name) => document.createElement(name), tag, rest);

export const svg = (tag, ...rest) => build((name) => document.createElementNS(SVG, name), tag, rest);

/** Replace an element's children. If that takes the focus from a control, its like gets it, unless there
 * are several: another row's Undo must not get the next Enter. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  const like = (other) => other.textContent === focused.textContent && other.ariaLabel === focused.ariaLabel;
  const alike = () => [...element.querySelectorAll(focused.localName)].filter(like);
  const wasUnique = focused && alike().length === 1;
  element.replaceChildren(...nodes(children));
  if (wasUnique && !focused.isConnected && alike().length === 1) alike()[0].focus({ preventScroll: true });
  return element;
}

export const styles = (href) =>
  new Promise((done) => document.head.append(h("link", { rel: "stylesheet", href, onload: done, onerror: done })));
