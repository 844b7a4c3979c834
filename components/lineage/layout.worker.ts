import { layout } from "./layout";
import type { Topology } from "./topology";

self.onmessage = ({ data }: MessageEvent<Topology>) => self.postMessage(layout(data));
