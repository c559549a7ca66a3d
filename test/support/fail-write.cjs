// Preloaded into the CLI. FAULT=kill:N kills it before its Nth change to the file system takes effect;
// FAULT=full:N fails its Nth write, and all later ones, as a full disk would.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const [mode, nth] = process.env.FAULT.split(':');
const CALLS = {
  kill: ['renameSync', 'linkSync', 'rmSync', 'appendFileSync'],
  full: ['writeSync', 'linkSync', 'appendFileSync'],
};
const { writeSync } = fs;
let count = 0;

const isLitter = (name, path) => name === 'rmSync' && String(path).endsWith('.tmp');

// The one write on exit is the code cache, which is no part of a session.
process.on('exit', () => {
  count = -Infinity;
});

for (const name of CALLS[mode]) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (args[0] === 1 || args[0] === 2 || isLitter(name, args[0]) || ++count < Number(nth)) return original(...args);
    writeSync(2, 'FAULT\n');
    if (mode === 'kill') process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error(`ENOSPC: no space left on device, ${name}`), { code: 'ENOSPC', syscall: name });
  };
}
syncBuiltinESMExports();
