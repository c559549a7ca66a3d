import { SESSIONS_DIR } from '../../store/layout.ts';

/** Exists while `amend` is between two sessions, and says how to get back to the first. */
export const UNDO_FILE = `${SESSIONS_DIR}/.amend-undo.json`;
/** Held for that time, which tells an `amend` at work from one that was killed. */
export const AMEND_MUTEX = `${SESSIONS_DIR}/.amending`;
