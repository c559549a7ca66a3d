import * as z from 'zod';

export const lesson = z.object({ session: z.string(), round: z.int(), text: z.string(), paths: z.array(z.string()) });
export type Lesson = z.infer<typeof lesson>;

/** The frontmatter of `.rlcr/lessons.md`. */
export const lessonsFile = z.object({ schema: z.literal(1), lessons: z.array(lesson) });
