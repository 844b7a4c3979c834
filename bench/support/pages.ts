import { NAMESPACE } from "./events";

const midnight = (daysLater: number): string =>
  new Date(new Date().setUTCHours(24 * daysLater, 0, 0, 0)).toISOString();

const MONTH = `from=${midnight(-29)}&to=${midnight(1)}`;
const MONTH_BEFORE = `from=${midnight(-59)}&to=${midnight(-29)}`;
export const FIGURES = [
  `/reliability?${MONTH}`,
  `/reliability?${MONTH_BEFORE}`,
  `/reliability/days?${MONTH}`,
];
export const GROUPS = [MONTH, MONTH_BEFORE].map((month) => `/reliability/groups?by=pipeline&${month}`);
export const REPORT = `/reliability/report?by=pipeline&${MONTH}&before=${midnight(-59)}`;
export const TREND = `/reliability/trend?${MONTH}&before=${midnight(-59)}`;
const OPEN_INCIDENTS = "/incidents?state=open&limit=20";
const HELD_UP = "/publishes?heldUp=true&order=newest";
const DATASET = `namespace=${encodeURIComponent(NAMESPACE)}&name=db.domain_7.table_0_0`;

const OVERVIEW = [
  "/sample",
  "/publishes/counts",
  "/first-steps",
  "/reliability/freshness",
  OPEN_INCIDENTS,
  `${OPEN_INCIDENTS}&assignee=approver`,
];

const RELIABILITY = [
  "/pipelines?limit=200",
  "/first-steps",
  OPEN_INCIDENTS,
  ...["calendar", "checks", "coverage"].map((part) => `/reliability/${part}?${MONTH}`),
  `/reliability/keys?limit=15&${MONTH}`,
];

/**
 * What each page asks for when it opens, by its hooks in `lib/client`. What the shell asks for on every page is
 * counted once, with the overview, so that it cannot hide a slow call of a small page.
 */
export const PAGES: Record<string, string[]> = {
  overview: [
    ...OVERVIEW,
    "/publishes/counts?waitingFor=me",
    "/publishes?state=pending&order=oldest&waitingFor=me&limit=5",
    `${HELD_UP}&limit=5`,
    TREND,
  ],
  reliability: [...RELIABILITY, REPORT],
  "rows behind the metrics": ["results", "publishes", "bad-loads"].map(
    (rows) => `/reliability/${rows}?limit=15&${MONTH}`,
  ),
  "a check": ["/reliability/checks/history?pipeline=p7&table=table_0_1&name=check1&limit=60"],
  search: ["table_7", "field_ab", "build"].map((q) => `/search?limit=30&q=${q}`),
  approvals: [
    "/publishes?state=pending&order=oldest",
    `${HELD_UP}&limit=20`,
    "/publishes?state=writing,auditing,publishing,rolling_back&limit=10",
    "/publishes?state=published,rolled_back,rejected,failed&order=decided&limit=8&fold=true",
  ],
  "publishes with no filter": ["/publishes", "/publishes?fold=true"],
  pipelines: ["/pipelines?limit=200", "/reliability/freshness"],
  "a pipeline": [
    "/pipelines/p7",
    "/pipelines/p7/bypasses",
    "/reliability/freshness",
    "/rollback-plans?pipeline=p7&unfinished=true&limit=3",
    "/publishes?pipeline=p7&state=pending&order=oldest",
    "/publishes?pipeline=p7&order=newest&limit=25&fold=true",
  ],
  "a pipeline's other tabs": [
    "/publishes?pipeline=p7&dryRun=true&order=newest&limit=25",
    "/pipelines/p7/results",
    "/pipelines/p97/results",
  ],
  "a publish": ["/publishes/p7_0", "/runs?publish=p7_0&limit=10"],
  incidents: [`/reliability?from=${midnight(-30)}`, OPEN_INCIDENTS, "/incidents?state=ended&limit=20"],
  "a dataset": [`/dataset?${DATASET}`],
  jobs: ["/jobs?limit=100", "/jobs/filters"],
  "a job and lists of runs": [
    "/job?namespace=bench&name=build_0_0_0",
    "/runs?namespace=bench&job=build_0_0_0",
    "/runs",
  ],
  "ingest inspector": ["/lineage/events", "/lineage/summary", "/lineage/refusals"],
  "search in the inspector": ["build_7_3_11", "no_such_job"].map((q) => `/lineage/events?q=${q}`),
  "action log": ["/actions", "/actions?pipeline=p7"],
  "search in the action log": ["q=approve", "q=block+p7", "q=no_such_key", "action=publish.waive"].map(
    (search) => `/actions?${search}`,
  ),
  "an exposure's readers": [`/reliability/exposures?limit=15&${MONTH}`],
  "a pipeline's runs": ["/runs?pipeline=p7&limit=25"],
  "/stats": ["/stats"],
  "Prometheus endpoint": ["/metrics"],
};

/** The same two pages as the release's own hooks ask for them. */
export const RELEASE_PAGES = {
  overview: [
    ...OVERVIEW,
    "/publishes?state=pending&order=oldest&limit=5",
    "/publishes?state=blocked,stale,unknown&order=newest&limit=5",
    ...FIGURES,
  ],
  reliability: [...RELIABILITY, ...FIGURES, ...GROUPS],
};
