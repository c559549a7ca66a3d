/** Set for a reviewer and all that it starts, so that its own stop never enters the loop. The shim tests it too. */
export const INSIDE_REVIEWER = 'RLCR_REVIEWER';
