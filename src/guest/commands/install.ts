import { chmodSync, copyFileSync, renameSync, writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { scratchFolder } from '../disk.js';
import { unpack } from '../init/archive.js';
import { isSystemdRunning, mustRun } from '../programs.js';

export const install = new Command('install')
  .description('Install this executable as the packages do, and start the agent')
  .action(async () => {
    // Node.js 18, which runs the other build, has no such module.
    const { getRawAsset } = await import('node:sea');
    using scratch = scratchFolder('/usr/bin');
    const [executable, layout] = [scratch.file('executable'), scratch.file('layout.tar')];
    copyFileSync(process.execPath, executable);
    chmodSync(executable, 0o755);
    renameSync(executable, '/usr/bin/convect-guest');
    writeFileSync(layout, new Uint8Array(getRawAsset('layout.tar') as ArrayBuffer));
    await unpack(layout, '/');
    await mustRun(['systemd-tmpfiles', '--create', 'convect-guest.conf']);
    await mustRun(['systemctl', 'enable', 'convect-agent']);
    // Without waiting, since the unit comes after the stage of cloud-init that may be running this.
    if (isSystemdRunning()) await mustRun(['systemctl', 'restart', '--no-block', 'convect-agent']);
  });
