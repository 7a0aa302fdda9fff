export const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/** A function that runs `work` at once or, during a run and the pause after it, once more afterwards. */
export function paced(work, pause = 0) {
  let running = false;
  let again = false;
  return async function run() {
    again = running;
    if (running) return;
    running = true;
    try {
      await work();
    } finally {
      sleep(pause).then(() => {
        running = false;
        if (again) run();
      });
    }
  };
}
