import { lakefsHarness } from "@/lib/testing/lakefs/harness";
import { describeConformance } from "../conformance/suite";

describeConformance("lakeFS", () => lakefsHarness({ hook: true }));
describeConformance("lakeFS, no hook", () => lakefsHarness({ hook: false }));
