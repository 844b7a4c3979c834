import { Field, Input, Select } from "@/components/ui/field";
import { bind, bindChoice, type DraftProps } from "./draft";

const URL_HINTS = {
  slack: "From Incoming Webhooks in your Slack app.",
  teams: "From a workflow that starts “When a Teams webhook request is received”.",
  webhook: "Tidegate posts signed JSON to it, and follows no redirect.",
};

const SECRET = { type: "password", autoComplete: "new-password" };

type Props = DraftProps & { isSaved: boolean };

function MailFields({ isSaved, ...form }: Props) {
  return (
    <div className="grid gap-4 sm:grid-cols-4">
      <Field label="SMTP host" className="sm:col-span-2">
        <Input required placeholder="smtp.example.com" {...bind(form, "host")} />
      </Field>
      <Field label="Port">
        <Input required type="number" min={1} max={65_535} {...bind(form, "port")} />
      </Field>
      <Field label="Security">
        <Select {...bindChoice(form, "security")}>
          <option value="starttls">STARTTLS</option>
          <option value="tls">TLS</option>
          <option value="none">None</option>
        </Select>
      </Field>
      <Field label="User (optional)" className="sm:col-span-2">
        <Input autoComplete="off" {...bind(form, "user")} />
      </Field>
      <Field
        label="Password"
        className="sm:col-span-2"
        hint={form.draft.security === "none" && form.draft.user && "It crosses the network unencrypted."}
      >
        <Input {...SECRET} placeholder={isSaved ? "Unchanged" : ""} {...bind(form, "password")} />
      </Field>
      <Field label="From" className="sm:col-span-2">
        <Input required type="email" placeholder="tidegate@example.com" {...bind(form, "from")} />
      </Field>
      <Field label="To" hint="Separate addresses with commas." className="sm:col-span-2">
        <Input required placeholder="data-oncall@example.com" {...bind(form, "to")} />
      </Field>
    </div>
  );
}

export function ConnectionFields({ isSaved, ...form }: Props) {
  const { channel } = form.draft;
  if (channel === "email") return <MailFields isSaved={isSaved} {...form} />;
  return (
    <>
      <Field
        label="Webhook URL"
        hint={`${URL_HINTS[channel]} It is stored encrypted, and never shown again.`}
      >
        <Input
          {...SECRET}
          required={!isSaved}
          placeholder={isSaved ? "Unchanged" : "https://"}
          {...bind(form, "url")}
        />
      </Field>
      {channel === "webhook" && (
        <Field label="Signing secret (optional)">
          <Input
            {...SECRET}
            placeholder={isSaved ? "Unchanged" : "Leave empty to have one made"}
            {...bind(form, "secret")}
          />
        </Field>
      )}
    </>
  );
}
