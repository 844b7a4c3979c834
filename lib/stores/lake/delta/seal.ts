import type { ChooseFiles } from "../buckets/seal";
import { readState } from "../engines/delta/state";
import { filesOfState } from "../engines/delta/table";
import { UnreadableTable } from "../engines/lake";
import { refuseAmbiguous } from "../vetting/vet";
import { adding, creating, linesOf } from "./actions";
import { whyUnhonoured } from "./features";
import { logKey } from "./table-log";

/** The newest version of a staging table, as a Delta table with that one version, which a reviewer can read. */
export const chooseFiles: ChooseFiles = async (objects, signal) => {
  if (objects.every(({ size }) => size === 0)) return null;
  if (!objects.some(({ path }) => path.startsWith("_delta_log/")))
    throw new UnreadableTable("its folder has no `_delta_log`. Write it as a Delta table");
  const state = await readState(objects, signal);
  const unhonoured = whyUnhonoured(state);
  if (unhonoured) throw new UnreadableTable(`it ${unhonoured}`);
  const table = filesOfState(state, objects);
  refuseAmbiguous(table);
  const data = new Set(table.files.map(({ object }) => object));
  const log = linesOf([...creating(state), ...[...state.files.values()].map(adding)]);
  return { copied: objects.filter((object) => data.has(object)), written: { [logKey("", 0).slice(1)]: log } };
};
