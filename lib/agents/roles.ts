/** Variables that tell the hooks what an agent was started for. Hooks inherit them. */

/** Set for a reviewer and all that it starts. Every hook does nothing, and the shim leaves at once. */
export const INSIDE_REVIEWER = 'RLCR_REVIEWER';

/** Set for an implementer that `run` drives, which ends the rounds itself. Only the guard acts. */
export const UNDER_RUN = 'RLCR_RUN';
