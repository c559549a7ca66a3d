export { checkBranch, checkCommitted } from '../loop/stop/tree.ts';
