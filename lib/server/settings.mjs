// Plain JavaScript with no dependencies: `npm start` checks these before it installs or builds anything.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { SETTINGS, setting } from "../platform/settings.mjs";

const MIN_SECRET_LENGTH = 32;

/** @typedef {{ host: string, port: number }} Address */

/** @type {(address: Address) => string} */
function describe({ host, port }) {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** @type {(error: unknown) => string | undefined} */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code;

/**
 * The address to open in a browser on this machine.
 * @param {Address} address
 */
export function localUrl({ host, port }) {
  return `http://${describe({ host: host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host, port })}`;
}

/**
 * @param {string} secret
 * @param {string} source Where it came from, for the error.
 */
export function checkSecret(secret, source) {
  if (secret.length >= MIN_SECRET_LENGTH) return;
  throw new Error(
    `${source} has ${secret.length} characters, and needs ${MIN_SECRET_LENGTH} or more. \`openssl rand -hex 32\` makes one.`,
  );
}

/** @type {(text: string) => void} */
function checkPublicUrl(text) {
  if (/^https?:\/\/[^/?#@]+\/?$/i.test(text) && URL.canParse(text)) return;
  throw new Error(
    "TIDEGATE_PUBLIC_URL must be an address with no path, such as https://tidegate.example.com.",
  );
}

/**
 * Listens for a moment, which also turns port 0 into a free one.
 * @type {(address: Address) => Promise<Address>}
 */
async function checkListening({ host, port }) {
  const probe = createServer((socket) => socket.destroy());
  try {
    await once(probe.listen(port, host), "listening");
    return { host, port: /** @type {import("node:net").AddressInfo} */ (probe.address()).port };
  } catch (error) {
    const code = codeOf(error);
    if (code === "EADDRINUSE") {
      throw new Error(
        `Port ${port} is already in use on ${host}. Stop what uses it, or set PORT to another.`,
      );
    }
    if (code === "EACCES")
      throw new Error(`This user may not listen on port ${port}. Set PORT to 1024 or more.`);
    throw new Error(`Cannot listen on ${host} (${code}). Set HOST to an address of this machine.`);
  } finally {
    await new Promise((resolve) => probe.close(resolve));
  }
}

/** @type {(text: string) => Promise<void>} */
async function checkDatabaseListens(text) {
  // The driver, unlike URL, takes a user with no host: postgresql://me@/tidegate?host=/run/postgresql.
  const parsable = text.replace("@/", "@localhost/");
  if (!/^postgres(ql)?:\/\//i.test(text) || !URL.canParse(parsable)) {
    throw new Error(
      "DATABASE_URL must look like postgresql://user:password@host:5432/database, with any / ? or # in the password percent-encoded.",
    );
  }
  const url = new URL(parsable);
  // Sockets and other special forms are left to the driver, which reports on them a little later.
  const isPlain = !url.searchParams.has("host") && !url.searchParams.has("port") && parsable === text;
  if (!isPlain || !url.hostname || url.hostname.includes("%")) return;
  const address = {
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port || process.env.PGPORT || 5432),
  };
  const socket = connect(address);
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(10_000) });
  } catch (error) {
    const cause = codeOf(error) === "ABORT_ERR" ? "no answer in 10 s" : codeOf(error);
    throw new Error(
      `Cannot reach the database at ${describe(address)} (${cause}). Check DATABASE_URL, or unset it to use a private Postgres.`,
    );
  } finally {
    socket.destroy();
  }
}

/**
 * Throws one line for the first setting that cannot work, and gives the address to listen on.
 * @param {Record<string, string | undefined>} env
 */
export async function checkSettings(env) {
  for (const [name, { pattern = "", max = Infinity, form }] of Object.entries(SETTINGS)) {
    const text = env[name]?.trim();
    if (text && (!new RegExp(pattern).test(text) || Number(text) > max))
      throw new Error(`${name} is ${JSON.stringify(env[name])}. Set it to ${form}.`);
  }
  if (env.TIDEGATE_SECRET) checkSecret(env.TIDEGATE_SECRET, "TIDEGATE_SECRET");
  if (env.TIDEGATE_PUBLIC_URL) checkPublicUrl(env.TIDEGATE_PUBLIC_URL);
  const address = await checkListening({ host: setting("HOST", env), port: Number(setting("PORT", env)) });
  if (env.DATABASE_URL) await checkDatabaseListens(env.DATABASE_URL);
  return address;
}
