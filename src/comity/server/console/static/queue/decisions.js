// Deciding and undoing. The list goes on at once, and the server's answer is awaited behind it.

import { api, session } from "../lib/api.js";
import { name } from "../lib/message.js";
import { toast, toastError } from "../lib/toast.js";
import { fetchItem } from "./cursor.js";
import { settleAction } from "./questions.js";
import { done, isWave, outcome } from "./wording.js";

const MOST_UNDONE = 100;
// This moderator's decisions, each a promise of the stored one, or of nothing if it was refused.
const made = [];

export const canUndo = () => made.length > 0;

let asking = false;

/** `isStill()` says whether the list must not move. */
export async function decide(cursor, action, isStill) {
  const { item } = cursor;
  if (!item || cursor.resting || asking) return;
  if (item.state !== "pending") return toast(outcome(item));
  asking = true;
  const body = await settleAction(item, action).finally(() => (asking = false));
  if (!body) return;
  cursor.rows.expect({ ...item, state: "decided", decision: { ...body, actor: session.user.name } });
  const stored = send(cursor, item, body);
  if (made.push(stored) > MOST_UNDONE) made.shift();
  if (cursor.id === item.id) cursor.leave(isStill());
}

async function send(cursor, item, body) {
  try {
    const decision = await api.post(`v1/queue/${item.id}/decision`, body).finally(() => cursor.rows.answered(item.id));
    cursor.update({ ...item, state: "decided", decision });
    toast([`${done(decision)}: `, isWave(item) ? "the wave" : name(item.message.author)]);
    return decision;
  } catch (error) {
    toast(["Nothing was done about ", name(item.message.author), `. ${error.message}`], "danger");
    // Someone else was first or, on any other error, the item is still to be decided.
    if ([404, 409].includes(error.status)) cursor.check(item);
    else cursor.goTo(item, true);
  }
}

async function takeBack(cursor, decision) {
  await api.delete(`v1/decisions/${decision.id}`);
  const item = await fetchItem(decision.item);
  toast(`Undone: ${done(decision).toLowerCase()}`);
  if (cursor.rows.belongs(item)) cursor.goTo(item);
  else cursor.update(item);
}

export async function undoLast(cursor) {
  const last = made.pop();
  const decision = await last;
  if (!decision) return toast(last ? "That decision was never made" : "There is nothing to undo");
  await takeBack(cursor, decision).catch((error) => {
    if (error.status === 0) made.push(last);
    toastError(error);
  });
}

export const reopen = (cursor) => cursor.item?.decision?.id && takeBack(cursor, cursor.item.decision);
