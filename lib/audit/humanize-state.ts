export { liveOtherSession as liveHumanize } from './other-tools.ts';
