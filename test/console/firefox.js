// package.json holds playwright-core at 1.62: release 1.66 opens no page in Firefox 153, which lacks a command that it sends.
import { execFileSync } from 'node:child_process';

/** Debian's Firefox, driven by WebDriver BiDi. It looks up no name, so it reaches nothing but 127.0.0.1. */
export const launchOptions = () => ({
  channel: 'moz-firefox',
  executablePath: execFileSync('which', ['firefox-esr'], { encoding: 'utf8' }).trim(),
  firefoxUserPrefs: {
    'network.dns.disabled': true,
    'network.trr.mode': 5,
    'network.proxy.type': 0,
    'ui.prefersReducedMotion': 1,
  },
});
