import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { DaysQuery, reliabilityByDay } from "@/lib/reliability/days";
import { DayView } from "@/lib/reliability/views";

export const GET = route(
  { summary: "Pass rates and MTTR for each day", role: "viewer", query: DaysQuery, returns: pageOf(DayView) },
  async ({ query }) => ({ items: await reliabilityByDay(query), next: null }),
);
