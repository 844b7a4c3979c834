import { z } from "zod";

const Email = z.email("must be a user's e-mail address, such as name@example.com").toLowerCase();

/** Who may approve a pipeline's publishes, and how many must. With no users and no groups, any approver may. */
export const Approvers = z
  .strictObject({
    users: z.array(Email).max(200).default([]).describe("E-mail addresses of the users who may approve."),
    groups: z
      .array(z.string().min(1).max(500))
      .max(200)
      .default([])
      .describe("Single sign-on groups whose members may approve."),
    count: z.number().int().min(1).max(10).default(1).describe("How many different people must approve."),
    excludeSubmitter: z
      .boolean()
      .default(false)
      .describe("Whoever opened or submitted a publish may not approve it."),
  })
  .refine(
    ({ users, groups, count }) => users.length === 0 || groups.length > 0 || new Set(users).size >= count,
    {
      path: ["count"],
      error: "is more than the number of `users`, so nothing could ever be approved",
    },
  );
export type Approvers = z.output<typeof Approvers>;

/** An approval rule, with the pipeline that set it. */
export const Rule = z.object({ ...Approvers.shape, pipeline: z.string() });
export type Rule = z.output<typeof Rule>;
