// What the libraries expect of Node.js 20, and Debian 12's Node.js 18 lacks. This must run before they are loaded.
import { File } from 'node:buffer';
import { setDefaultAutoSelectFamily } from 'node:net';

Object.assign(globalThis, { File });
// Otherwise a host that also has an IPv6 address cannot be reached from a server that has none.
setDefaultAutoSelectFamily(true);
