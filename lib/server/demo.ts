import { messageOf } from "@/lib/model/common/errors";
import { loadSample } from "@/lib/sample/load";

/** Loads the sample for `serve --demo`. False if the server was asked to stop meanwhile. */
export async function loadDemo(serverUrl: string, stopping: Promise<unknown>): Promise<boolean> {
  const stop = new AbortController();
  void stopping.then(() => stop.abort());
  try {
    await loadSample({ serverUrl, signal: stop.signal, progress: (line) => console.error(line) });
  } catch (error) {
    if (!stop.signal.aborted)
      throw new Error(`Cannot load the sample. ${messageOf(error)}`, { cause: error });
  }
  return !stop.signal.aborted;
}
