import { z } from "zod";

export const WatermarkType = z.enum(["date", "timestamp", "number", "text"]);
export type WatermarkType = z.infer<typeof WatermarkType>;

const NAME = /^[A-Za-z]\w{0,62}$/;

/** A name becomes part of a variable's, in capitals. */
export const DeclaredWatermarks = z.record(z.string(), WatermarkType).superRefine((declared, context) => {
  const seen = new Set<string>();
  for (const name of Object.keys(declared)) {
    const refuse = (message: string): void => context.addIssue({ code: "custom", path: [name], message });
    if (!NAME.test(name)) refuse("must be up to 63 letters, digits or `_`, and start with a letter");
    if (seen.has(name.toUpperCase())) refuse("differs from another watermark only in letter case");
    seen.add(name.toUpperCase());
  }
});
