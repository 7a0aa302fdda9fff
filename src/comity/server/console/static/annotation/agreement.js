// How far annotators agree at each stage, and exporting the majority's labels.

import { api } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { button, table } from "../lib/parts.js";
import { toast } from "../lib/toast.js";
import { counted, number, percent } from "../lib/words.js";

const NAMES = ["Message", "Chat", "Video"];
const CLOSING = "You will have seen the labels of the events in the file, so you cannot label those yourself afterwards. Chatters' names are replaced.";

async function download(stage, channel) {
  const events = await api.post("v1/annotation/export", { stage, channel });
  const href = URL.createObjectURL(new Blob([events], { type: "application/x-ndjson" }));
  h("a", { href, download: `events-stage-${stage}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  toast(`Exported ${counted(events.split("\n").length - 1, "event")}`);
}

/** `exported` is called after an export, which may have closed the event that is shown. */
export async function agreementTable(page, exported) {
  const stages = await api.get("v1/annotation/agreement", { channel: page.channel });
  const count = (label, key) => [label, ...stages.map((one) => number(one[key]))];
  const share = (label, key, of) => [label, ...stages.map((one) => percent(one[key] / one[of]))];
  const save = async (stage) => {
    const submit = () => download(stage, page.channel);
    if (await ask(`Export the labels of stage ${stage}?`, h("p", CLOSING), { label: "Export", submit })) await exported();
  };
  const rows = [
    count("Events labelled", "labelled"),
    count("by two or more", "compared"),
    count("by three or more", "complete"),
    share("Exact match", "exact", "compared"),
    share("Partial match", "partial", "compared"),
    share("Majority vote", "majority", "compared"),
    share("Majority on a target", "target", "harassment"),
    page.isOwner && ["Majority labels", ...stages.map(({ stage, majority }) => (majority ? button("Export", () => save(stage), "small") : "–"))],
  ];
  return table(["", ...NAMES.map((name) => `#${name}`)], rows.filter(Boolean));
}
