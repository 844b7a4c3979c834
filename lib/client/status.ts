import type { StatusView } from "@/lib/model/upkeep/status";
import { POLL, useApi } from "./http";

export const RETENTION_HREF = "/settings/retention";

export const useStatus = () => useApi<StatusView>("/status", {}, { refetchInterval: POLL.slow });
