// Calls to the server. Paths have no leading slash, so the console also works under a proxy's prefix.

export const session = {
  user: null,
  csrf: "none",
  onEnd: () => {},
  read: async () => Object.assign(session, await api.get("console/login")),
};

class Refusal extends Error {
  name = "Refusal";

  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Null and undefined parameters are left out. */
export function address(path, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null)));
  return query ? `${path}?${query}` : path;
}

async function call(method, path, body) {
  let answer, text;
  try {
    answer = await fetch(path, {
      method,
      headers: { "Content-Type": "application/json", "X-CSRF-Token": session.csrf },
      body: JSON.stringify(body),
      cache: "no-store",
      priority: "high", // before modules that wait for a connection
      signal: AbortSignal.timeout(120_000),
    });
    text = await answer.text();
  } catch {
    throw new Refusal(0, "The server cannot be reached.");
  }
  const value = text && answer.headers.get("Content-Type")?.startsWith("application/json") ? JSON.parse(text) : text;
  if (answer.ok) return answer.status === 204 ? null : value;
  if (answer.status === 401) session.onEnd();
  throw new Refusal(answer.status, value?.error?.message ?? `The server answered ${answer.status}.`);
}

/** `await api.get("v1/terms", { channel })`. A `Refusal` that nobody catches is shown as a toast. */
export const api = {
  get: (path, parameters) => call("GET", address(path, parameters)),
  delete: (path, parameters) => call("DELETE", address(path, parameters)),
  post: (path, body) => call("POST", path, body),
  put: (path, body) => call("PUT", path, body),
  patch: (path, body) => call("PATCH", path, body),
};
