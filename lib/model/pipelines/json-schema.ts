import { z } from "zod";
import { Definition } from "./definition";

/** For editors. Draft 7 is the newest that all of them read. Rules that span several keys are not in it. */
export function pipelineJsonSchema(): object {
  const { $schema, ...schema } = z.toJSONSchema(Definition, { io: "input", target: "draft-7" });
  return { $schema, title: "Tidegate pipeline", ...schema };
}
