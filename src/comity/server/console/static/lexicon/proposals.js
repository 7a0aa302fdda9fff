// Proposed terms, each with its evidence and the past messages that it would match.

import { fill, h } from "../lib/dom.js";
import { chatLines, tamed } from "../lib/message.js";
import { empty, form, normTag } from "../lib/parts.js";
import { counted } from "../lib/words.js";
import { expiry, pastMatches, putTerm } from "./form.js";

function proposal({ term, channel, norm, parent, examples }) {
  const authors = new Set(examples.map(({ account }) => account)).size;
  const about = [
    `${counted(examples.length, "message")} from ${counted(authors, "author")}`,
    channel && ` in ${channel}`,
    parent && `; a spelling of “${tamed(parent)}”`,
  ];
  const matches = h(".stack");
  const ontoggle = async (event) => event.target.open && fill(matches, await pastMatches(term, channel));
  const choice = (label, value, kind) => h("button", { name: "state", value, class: kind }, label);
  // A blocked term must never return, so only an accepted one expires.
  const submit = ({ state, lasts }) => putTerm({ term, channel, state, lasts: state === "active" && lasts });
  const title = h(".row", h("strong.term", h("bdi", tamed(term))), normTag(norm), h("span.soft", about));
  return h(
    "article.proposal",
    { "aria-label": tamed(term) },
    title,
    h(".matches", { tabindex: 0 }, chatLines(examples, { phrase: term })),
    h("details", { ontoggle }, h("summary", "Past messages that it would match"), matches),
    form(submit, h(".row", choice("Accept", "active", "primary"), expiry(), h(".grow"), choice("Block", "blocked"))),
  );
}

/** A proposal stays as it is drawn, and in its place, until it is decided. */
export function proposals() {
  const none = empty("Nothing to decide", "When moderators keep removing a word that Comity does not know, it is proposed here.");
  const element = h("div", none);
  const drawn = new Map();

  function show(terms) {
    for (const [id, shown] of drawn) {
      if (terms.some((term) => term.id === id)) continue;
      shown.remove();
      drawn.delete(id);
    }
    for (const term of terms) if (!drawn.has(term.id)) drawn.set(term.id, element.appendChild(proposal(term)));
    none.hidden = terms.length > 0;
  }

  return { element, show };
}
