import type {
  WatermarkChangeView,
  WatermarkMove,
  WatermarksView,
  WatermarkValues,
} from "@/lib/model/publishes/watermarks";
import { api, useAction, useApi, usePagedList } from "./http";
import { pipelineHref } from "./pipelines";

export type { WatermarkChangeView, WatermarkMove, WatermarksView, WatermarkValues };

const pathOf = (pipeline: string) => `${pipelineHref(pipeline)}/watermarks`;

export function useWatermarks(pipeline: string) {
  return useApi<WatermarksView>(pathOf(pipeline));
}

export function useWatermarkHistory(pipeline: string, cause?: readonly WatermarkChangeView["cause"][]) {
  return usePagedList<WatermarkChangeView>(`${pathOf(pipeline)}/history`, { cause, limit: 20 });
}

export function useSetWatermarks(pipeline: string) {
  return useAction((edit: { values: WatermarkValues; reason: string }) => api.patch(pathOf(pipeline), edit));
}
