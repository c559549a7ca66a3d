export { sessionLocks } from './locks/take.ts';
