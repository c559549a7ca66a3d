export { INTERACTIVE_LAUNCH as CODEX_LAUNCH } from '../../agents/codex/sandbox.ts';
