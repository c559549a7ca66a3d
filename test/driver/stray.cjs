// Starts a process outside this one's group, which ignores SIGTERM, and prints its id. With `wait`, it then stays.
const { spawn } = require('node:child_process');

const stray = spawn('sh', ['-c', `trap '' TERM; echo $$; exec sleep 60`], { detached: true, stdio: 'pipe' });
stray.stdout.once('data', (pid) => process.stdout.write(pid, () => process.argv[2] === 'wait' || process.exit()));
