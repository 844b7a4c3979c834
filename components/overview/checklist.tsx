import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Card, Section } from "@/components/ui/card";
import { CopyCommand } from "@/components/ui/copy-command";
import { TextLink } from "@/components/ui/link";
import { Code } from "@/components/ui/prose";
import { publishHref } from "@/lib/client/publishes";
import type { FirstSteps } from "@/lib/client/reliability";

type Step = { title: string; done: boolean; text: ReactNode; action: ReactNode };

function stepsOf({ hasStore, pipeline, publishId, hasPublished }: FirstSteps): Step[] {
  const go = (href: string, label: string) => (
    <ButtonLink variant="primary" href={href}>
      {label}
    </ButtonLink>
  );
  return [
    {
      title: "Connect a store",
      done: hasStore,
      text: "Tell Tidegate where your data lives. An admin does this, and saving tests the connection.",
      action: go("/settings/stores", "Add a store"),
    },
    {
      title: "Define a pipeline",
      done: pipeline !== null,
      text: "Name its target, its tables and their checks.",
      action: go("/pipelines/-/new", "New pipeline"),
    },
    {
      title: "Run it through the gate",
      done: publishId !== null,
      text: (
        <>
          Wrap your load, and have it write to the branch in <Code>TIDEGATE_BRANCH</Code>. It needs{" "}
          <TextLink href="/settings/tokens">a token</TextLink> in <Code>TIDEGATE_TOKEN</Code>.
        </>
      ),
      action: <CopyCommand command={`tidegate run ${pipeline} --key first -- YOUR_COMMAND`} />,
    },
    {
      title: "Review and publish",
      done: hasPublished,
      text: "Read the audit and approve it. Production changes only then.",
      action: go(publishHref(publishId ?? ""), "Open the publish"),
    },
  ];
}

export function Checklist({ progress }: { progress: FirstSteps }) {
  const steps = stepsOf(progress);
  const next = steps.find(({ done }) => !done);
  return (
    <Section title="Your first gated publish" className="max-w-3xl">
      <Card>
        <ol className="divide-y">
          {steps.map((step, index) => (
            <li
              key={step.title}
              aria-current={step === next ? "step" : undefined}
              className="flex gap-3 px-4 py-3"
            >
              {step.done ? (
                <CircleCheck role="img" aria-label="Done" className="size-5 shrink-0 text-success" />
              ) : (
                <span
                  aria-hidden
                  className="grid size-5 shrink-0 place-items-center rounded-full border border-line-strong text-muted text-xs"
                >
                  {index + 1}
                </span>
              )}
              <div className="min-w-0 flex-1">
                <p className="font-medium">{step.title}</p>
                {!step.done && <p className="text-muted">{step.text}</p>}
                {step === next && <div className="mt-2.5">{step.action}</div>}
              </div>
            </li>
          ))}
        </ol>
      </Card>
      {!progress.hasResults && !progress.gated && (
        <div className="mt-6 space-y-2 text-muted">
          <p>
            Not ready to gate? Results from dbt or GX give pass rates, incidents and MTTR with no store, and
            so do assertions in <TextLink href="/lineage/ingest">OpenLineage events</TextLink>. Define a
            pipeline with only a name, and send a file:
          </p>
          <CopyCommand command="tidegate report target/run_results.json --pipeline NAME" />
          <p className="pt-2">Or look around first, with a month of sample data:</p>
          <CopyCommand command="npm start -- --demo" />
        </div>
      )}
    </Section>
  );
}
