// What the console is made of. Each entry is one line, and its module is loaded when it is first needed.
// Browsers keep these files until the server is restarted with changed ones.
//
// A page's module exports `default async function (page)`, which fills `page.root`. It is called afresh
// when the channel changes. See shell/page.js for the rest of `page`, lib/ for the shared parts, and
// styles/components.css for the classes. For a stylesheet of its own, the module starts with
// `await styles(import.meta.resolve("./name.css"))`. With `owner: true`, only owners see the page.
//
// A banner, above every page, is written as a page is. It leaves `page.root` empty while it has nothing to
// say, and otherwise puts a `.notice` there.
//
// A line in a queue item's detail exports `default async function (item, page)`. It returns
// `[label, content]`, or nothing. It is called whenever the item is shown or changes.

export const pages = [
  { path: "queue", title: "Queue", module: "queue/page.js" },
  { path: "channels", title: "Channels", module: "live/page.js" },
  { path: "lexicon", title: "Lexicon", module: "lexicon/page.js" },
  { path: "rules", title: "Rules", module: "rules/page.js" },
  { path: "learning", title: "Learning", module: "learning/page.js" },
  { path: "annotation", title: "Annotation", module: "annotation/page.js" },
  { path: "overview", title: "Overview", module: "overview/page.js" },
  { path: "server", title: "Server", module: "server/page.js", owner: true },
];

// Modules, such as "live/banner.js".
export const banners = [
  "live/banner.js",
];

export const itemLines = [
  "live/line.js",
];

export const load = async (module) => (await import(`./${module}`)).default;
