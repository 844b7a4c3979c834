import { Button } from "@/components/ui/button";
import { ErrorCallout } from "@/components/ui/callout";
import { CopyCommand } from "@/components/ui/copy-command";
import { Disclosure } from "@/components/ui/disclosure";
import { Checkbox } from "@/components/ui/field";
import { Prose } from "@/components/ui/prose";
import { type StoreView, useHookFile } from "@/lib/client/stores";
import { ENGINE_LABEL, EngineFields } from "./engine";
import { SettingField, type StoreFormProps, type StoreKind } from "./kind";

const labels = {
  url: "Server URL",
  repository: "Repository",
  accessKeyId: "Access key ID",
  secretAccessKey: "Secret access key",
  prefix: "Folder of the tables",
  lineageNamespace: "Lineage namespace",
  hook: "Pre-merge hook",
  hookSecret: "Hook secret",
  engine: ENGINE_LABEL,
};

const newSecret = (): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );

function HookFields(form: StoreFormProps) {
  const { settings, onChange, saved } = form;
  return (
    <>
      <Checkbox
        label="Serve the pre-merge hook, so that lakeFS refuses any merge that has not passed the gate"
        checked={settings.hook === true}
        onChange={({ target }) => onChange({ ...settings, hook: target.checked, hookSecret: undefined })}
      />
      {settings.hook === true && (
        <div className="space-y-2">
          <SettingField
            form={form}
            name="hookSecret"
            label={labels.hookSecret}
            required={!saved}
            hint={`Copy it now, for the lakeFS server: it is never shown again.${saved ? " Left empty, it keeps the saved one." : ""}`}
          />
          <Button size="sm" onClick={() => onChange({ ...settings, hookSecret: newSecret() })}>
            Generate a secret
          </Button>
        </div>
      )}
    </>
  );
}

function LakefsForm(form: StoreFormProps) {
  const { settings, saved } = form;
  const setting = (name: keyof typeof labels) => ({ form, name, label: labels[name] });
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-2">
        <SettingField {...setting("url")} required placeholder="https://lakefs.example.com" />
        <SettingField {...setting("repository")} required placeholder="lake" />
        <SettingField {...setting("accessKeyId")} required />
        <SettingField
          {...setting("secretAccessKey")}
          type="password"
          autoComplete="new-password"
          required={!saved}
          hint={saved ? "Left empty, it keeps the saved one." : "It is stored encrypted."}
        />
        <SettingField {...setting("prefix")} placeholder="tables/" hint="Each folder in it is a table." />
        <SettingField
          {...setting("lineageNamespace")}
          placeholder={`lakefs://${settings.repository ?? "lake"}`}
          hint="Writers that use the S3 gateway say s3:// instead."
        />
      </div>
      <EngineFields form={form} trino={false} />
      <HookFields {...form} />
    </>
  );
}

function ActionFile({ store }: { store: StoreView }) {
  const { data: file, error } = useHookFile(store.name);
  if (!file) return <ErrorCallout error={error} />;
  const steps = [
    "Give the lakeFS server the hook secret, in the variable `LAKEFSACTION_TIDEGATE_SECRET`.",
    `Commit the file below as \`${file.path}\`, directly on each target. lakeFS must be able to reach its address.`,
    "Protect each target in lakeFS, so that nobody writes to it without a merge.",
  ];
  return (
    <div className="overflow-hidden rounded-md border">
      <Disclosure summary="Install the hook in lakeFS">
        <div className="space-y-3 px-4 pt-1 pb-4">
          <ol className="list-decimal space-y-1 pl-5">
            {steps.map((step) => (
              <li key={step}>
                <Prose text={step} />
              </li>
            ))}
          </ol>
          <CopyCommand command={file.content.trimEnd()} label="Copy the action file" />
        </div>
      </Disclosure>
    </div>
  );
}

const Setup = ({ store }: { store: StoreView }) =>
  store.settings.hook ? <ActionFile store={store} /> : null;

export const lakefs: StoreKind = { label: "lakeFS", labels, Form: LakefsForm, Setup };
