import { join } from "node:path";
import { packageRoot } from "@/lib/platform/paths";
import { startChild } from "@/lib/testing/child";
import { javaProgram, mavenJars } from "../support/java";
import { startS3 } from "./s3";

export const EXAMPLE = join(packageRoot(), "examples", "nessie");

const VERSION = "0.108.8";
const ARTIFACT = `org.projectnessie.nessie:nessie-quarkus:${VERSION}:jar:runner`;

/** Nessie with the example's settings, and an S3 server for its tables. */
export async function startNessie() {
  const jars = await mavenJars(ARTIFACT, ["dependency:copy", `-Dartifact=${ARTIFACT}`]);
  const java = await javaProgram(21);
  const s3 = await startS3("warehouse");
  const env = { ...s3.env, AWS_REGION: "us-east-1", AWS_EC2_METADATA_DISABLED: "true" };
  const server = startChild(
    java,
    [
      "-XX:TieredStopAtLevel=1",
      `-Dquarkus.config.locations=${join(EXAMPLE, "nessie.properties")}`,
      ...["-Dquarkus.http.port=0", "-Dquarkus.management.port=0"],
      ...["-jar", join(jars, `nessie-quarkus-${VERSION}-runner.jar`)],
    ],
    { ...env, S3_URL: s3.storage.endpoint },
  );
  const stop = () => Promise.all([server.signal("SIGKILL"), s3.stop()]);
  try {
    const [[, url = ""]] = await Promise.all([server.waitFor(/Listening on: (http:\S+:\d+)\./), s3.ready()]);
    return { url, storage: s3.storage, env, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
