import Link from "next/link";
import { Callout } from "@/components/ui/callout";
import { Prose } from "@/components/ui/prose";
import { type PublishView, publishHref } from "@/lib/client/publishes";

/** What is wrong with the data that the publish was built from. */
export function UpstreamFaults({ faults }: { faults: PublishView["upstream"] }) {
  if (faults.length === 0) return null;
  return (
    <Callout tone="warning" title="There is a fault upstream">
      <ul>
        {faults.map(({ message, publishId, incidentId }) => (
          <li key={message}>
            <Prose text={message} />{" "}
            <Link href={publishId ? publishHref(publishId) : `/incidents/${incidentId}`} className="link">
              {publishId ? "Open that publish" : "Open the incident"}
            </Link>
          </li>
        ))}
      </ul>
    </Callout>
  );
}
