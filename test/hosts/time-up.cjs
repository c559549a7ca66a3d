// Is loaded into a run, whose limit of one hour then comes when the file TIME_UP appears, however slowly its agent starts.
const { existsSync } = require('node:fs');

const { setTimeout } = globalThis;
globalThis.setTimeout = (callback, delay, ...rest) => {
  if (delay !== 3_600_000) return setTimeout(callback, delay, ...rest);
  return setInterval(() => existsSync(process.env.TIME_UP) && callback(), 100);
};
