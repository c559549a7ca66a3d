// Preloaded into the CLI. FAULT=kill copies the repository to ../cuts/N just before the Nth change to the file system,
// which is what a kill then would leave. FAULT=full:N fails the Nth write, and all later ones, as a full disk would.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const [mode, nth] = process.env.FAULT.split(':');
const { writeSync } = fs;

const FAULTS = {
  kill: {
    calls: ['renameSync', 'linkSync', 'rmSync', 'appendFileSync'],
    before: (count) => execFileSync('cp', ['-a', '.', `../cuts/${count}`]),
  },
  full: {
    calls: ['writeSync', 'linkSync', 'appendFileSync'],
    before(count, name) {
      if (count < Number(nth)) return;
      writeSync(2, 'FAULT\n');
      throw Object.assign(new Error(`ENOSPC: no space left on device, ${name}`), { code: 'ENOSPC', syscall: name });
    },
  },
};

let count = 0;
let isExiting = false;

// The one write on exit is the code cache, which is no part of a session.
process.on('exit', () => {
  isExiting = true;
});

const isOutput = (target) => target === 1 || target === 2;
const isLitter = (name, target) => name === 'rmSync' && String(target).endsWith('.tmp');

for (const name of FAULTS[mode].calls) {
  const original = fs[name];
  fs[name] = (target, ...rest) => {
    if (!isExiting && !isOutput(target) && !isLitter(name, target)) FAULTS[mode].before(++count, name);
    return original(target, ...rest);
  };
}
syncBuiltinESMExports();
