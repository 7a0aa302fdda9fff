export const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/** Once the browser has drawn what is in the page now. A hidden tab draws nothing, so that is not waited for. */
export const drawn = () => Promise.race([new Promise(requestAnimationFrame).then(() => sleep(0)), sleep(100)]);

/** A function that runs `work` at once or, during a run and the pause after it, once more afterwards.
 * `pause` is in milliseconds, or a function of those that the run took. */
export function paced(work, pause = 0) {
  let running = false;
  let again = false;
  return async function run() {
    again = running;
    if (running) return;
    running = true;
    const started = performance.now();
    try {
      await work();
    } finally {
      sleep(typeof pause === "function" ? pause(performance.now() - started) : pause).then(() => {
        running = false;
        if (again) run();
      });
    }
  };
}
