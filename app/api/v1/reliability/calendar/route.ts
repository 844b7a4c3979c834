import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { CalendarDay } from "@/lib/model/reliability/metrics";
import { readCalendar } from "@/lib/reliability/metrics/calendar";
import { DaysQuery } from "@/lib/reliability/metrics/days";

export const GET = route(
  {
    summary: "The outcomes of each pipeline on each day",
    role: "viewer",
    query: DaysQuery,
    returns: pageOf(CalendarDay),
  },
  async ({ query }) => ({ items: await readCalendar(query), next: null }),
);
