// How far Comity may act in a channel.

import { api } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { section, select } from "../lib/parts.js";
import { normName } from "../lib/words.js";
import { PLATFORMS } from "./wording.js";

const ACTIONS = {
  review: "Only review",
  delete: "Delete",
  warn: "Warn",
  "timeout 1m": "Time out 1 minute",
  "timeout 10m": "Time out 10 minutes",
  "timeout 1h": "Time out 1 hour",
  penalty: "Next penalty",
  ban: "Ban for good",
};

/** What would set off this norm's automatic action. */
function causes({ action, others, signals, score }) {
  if (action === "review" && !others.length) return "";
  const measured = score?.basis === "written" ? "checked mostly on model-written lines, not on real chat" : "95% right on labelled chat";
  const listed = ["its terms and patterns", ...signals.map(normName)].join(", ");
  const byScore = score ? `, and a score from ${score.threshold} (${measured})` : ". A score alone is not sure enough";
  return `Acts on ${listed}${action === "review" ? `, by their own actions: ${others.join(", ")}` : byScore}.`;
}

export function actingCard(live, loggedIn, { isOwner, change }) {
  const { channel, acting, automatic, spike, norms } = live;
  const patch = (values) => api.patch(`v1/live/${channel}`, values);
  const noLogin = () => !loggedIn && h("p.notice.warn", `Nothing can be sent until a moderator is logged in to ${PLATFORMS[live.platform]}.`);
  const box = (label, checked, disabled, set) =>
    h("input", { type: "checkbox", "aria-label": label, checked, disabled: disabled || !isOwner, onchange: ({ target }) => change(() => set(target.checked)) });

  function switchActing(on) {
    if (!on) return patch({ acting: false });
    const more = automatic.length ? `These also act with no moderator: ${automatic.map(normName).join(", ")}.` : "Nothing is automatic until you tick a norm.";
    const about = h("p", `From now on, decisions in the queue delete messages and punish people on ${PLATFORMS[live.platform]}. ${more}`);
    return ask(`Act in ${channel}?`, [about, noLogin()], { label: "Start acting", submit: () => patch({ acting: true }) });
  }

  function row(one) {
    const { norm, action, on } = one;
    const chosen = automatic.includes(norm);
    const tick = (checked) => patch({ automatic: checked ? [...automatic, norm] : automatic.filter((other) => other !== norm) });
    const onchange = ({ target }) => change(() => api.put(`v1/live/${channel}/rule`, { norm, action: target.value }));
    const options = Object.entries({ ...ACTIONS, [action]: ACTIONS[action] ?? action });
    return h(
      "li",
      h("strong", normName(norm)),
      on ? select({ "aria-label": `Action for ${normName(norm)}`, value: action, disabled: !isOwner, onchange }, options) : h("span.soft", "terms only"),
      h("label.check", box(`Automatic for ${normName(norm)}`, chosen, !chosen && (!acting || !causes(one)), tick), "Automatic"),
      causes(one) && h("small.soft", causes(one)),
    );
  }

  const limit = h("input.digits", {
    type: "number", min: 1, max: 1000, required: true, value: spike, disabled: !isOwner, "aria-label": "Accounts a minute",
    onchange: ({ target }) => target.reportValidity() && change(() => patch({ spike: target.valueAsNumber })),
  });
  return section(
    "Acting",
    !isOwner && h("span.soft", "Only an owner can change this"),
    h("label.check", box("Carry out moderators' decisions", acting, false, switchActing), h("strong", "Carry out moderators' decisions")),
    acting && noLogin(),
    h("p.soft", "Each norm's action is proposed in the queue. With Automatic, it is taken at once when the cause is sure. The broadcaster and moderators are never touched."),
    h("ul.norm-actions", norms.map(row)),
    h("p.row", "Stop and sound an alarm past", limit, "accounts a minute."),
  );
}
