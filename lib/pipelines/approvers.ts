import { z } from "zod";

const Email = z.email("must be a user's e-mail address, such as name@example.com").toLowerCase();

/** Who may approve a pipeline's publishes, and how many must. With no users and no groups, any approver may. */
export const Approvers = z
  .strictObject({
    users: z.array(Email).max(200).default([]),
    groups: z.array(z.string().min(1).max(500)).max(200).default([]),
    count: z.number().int().min(1).max(10).default(1),
    excludeSubmitter: z.boolean().default(false),
  })
  .refine(
    ({ users, groups, count }) => users.length === 0 || groups.length > 0 || new Set(users).size >= count,
    {
      path: ["count"],
      error: "is more than the number of `users`, so nothing could ever be approved",
    },
  );
export type Approvers = z.output<typeof Approvers>;
