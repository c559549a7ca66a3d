export { type Decision, decideByReview } from './review/decide.ts';
