import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { DaysQuery } from "@/lib/reliability/days";
import { reliabilityByDay } from "@/lib/reliability/metrics";
import { DayView } from "@/lib/reliability/views";

export const GET = route(
  { summary: "The figures for each day", role: "viewer", query: DaysQuery, returns: pageOf(DayView) },
  async ({ query }) => ({ items: await reliabilityByDay(query), next: null }),
);
