import { route } from "@/lib/access/route";
import { SampleView } from "@/lib/model/upkeep/sample";
import { removeSample } from "@/lib/sample/remove";
import { getSample } from "@/lib/sample/status";

export const GET = route(
  { summary: "Whether the sample is loaded", role: "viewer", returns: SampleView },
  getSample,
);

export const DELETE = route(
  { summary: "Remove the sample", role: "admin", returns: SampleView },
  async ({ actor }) => {
    await removeSample(actor);
    return getSample();
  },
);
