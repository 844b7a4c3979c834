import { Command } from "commander";
import type { SampleView } from "@/lib/sample/views";
import { Api } from "../client/api";
import { print } from "../client/terminal";

async function remove(): Promise<void> {
  const api = new Api();
  const { database } = await api.get<SampleView>("/sample");
  await api.call("DELETE", "/sample");
  print([database ? `Removed the sample, and its database ${database}.` : "There is no sample to remove."]);
}

export function sampleCommand(): Command {
  const command = new Command("sample").description("manage the sample that `serve --demo` loads");
  command
    .command("remove")
    .description("remove the sample, and nothing else; needs the admin token")
    .action(remove);
  return command;
}
