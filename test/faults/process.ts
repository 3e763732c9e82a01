// A place for one `convect serve` or `convect worker`, which is started again after each death.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export class Process {
  /** Of all that have run here. */
  pids = new Set();
  /** Running, and free for a fault. */
  isReady = false;
  storeErrors = 0;

  constructor(world, name, command) {
    Object.assign(this, { world, name, command });
  }

  async install(settings) {
    const { folder, cloud } = this.world;
    const door = await cloud.doorFor(this);
    this.clouds = join(folder, `${this.name}-clouds.yaml`);
    this.config = join(folder, `${this.name}.yaml`);
    writeFileSync(this.clouds, JSON.stringify({ clouds: { service: door.cloudConfig('admin') } }));
    const common = { auth: 'keystone', cloud: 'service', listen: '127.0.0.1:0' };
    writeFileSync(this.config, JSON.stringify({ ...common, ...settings }));
    return this;
  }

  async start() {
    const { options, tally } = this.world;
    const child = spawn(
      process.execPath,
      [join(options.scratch, 'bin/convect.js'), this.command, '--json', '--config', this.config],
      { env: { OS_CLIENT_CONFIG_FILE: this.clouds } },
    );
    const killAtExit = () => child.kill('SIGKILL');
    process.on('exit', killAtExit);
    let last = '';
    createInterface(child.stderr).on('line', (line) => {
      last = line;
      if (line.includes('The database is not available')) this.storeErrors++;
      if (options.logs) appendFileSync(join(options.logs, `${this.name}.log`), `${line}\n`);
    });
    Object.assign(this, { child, pid: child.pid, isExpectedToRun: false });
    this.pids.add(child.pid);
    this.ended = once(child, 'close').then(([status, signal]) => {
      const code = signal ?? status;
      process.off('exit', killAtExit);
      tally.check(!this.isExpectedToRun, `${this.name} exited by itself with ${code}: ${last}`);
      return code;
    });
    const output = createInterface(child.stdout).on('line', (line) => (last = line));
    const [line] = await Promise.race([once(output, 'line'), this.ended.then(() => ['{}'])]);
    const { url, error } = JSON.parse(line);
    if (error || child.exitCode !== null) {
      await this.ended;
      throw new Error(`${this.name} did not start: ${error?.message ?? last}`);
    }
    Object.assign(this, { url, isReady: true, isExpectedToRun: true });
  }

  /** Gives its exit status. */
  end(signal) {
    Object.assign(this, { isReady: false, isExpectedToRun: false });
    this.child.kill(signal);
    return this.ended;
  }
}
