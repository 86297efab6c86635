// Preloaded into a command: at its Nth write or start of git, the process is killed, or that step fails.
const childProcess = require('node:child_process');
const fs = require('node:fs');

const [how, at] = process.env.FAIL_AT.split(' ');
const { writeSync } = fs;
let steps = 0;

function watch(module, name) {
  const real = module[name];
  module[name] = function watched(...args) {
    if (++steps !== Number(at)) return real.apply(this, args);
    writeSync(2, `fault at ${name}\n`);
    if (how === 'kill') process.kill(process.pid, 'SIGKILL');
    if (name === 'spawn')
      return real.call(this, 'sh', ['-c', 'echo No space left on device >&2; exit 99'], args[2]);
    throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
  };
}

for (const name of [
  'linkSync',
  'lutimesSync',
  'mkdirSync',
  'renameSync',
  'rmdirSync',
  'rmSync',
  'writeFileSync',
])
  watch(fs, name);
watch(childProcess, 'spawn');
