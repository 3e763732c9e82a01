export { joinCluster, type Member } from './member.js';
