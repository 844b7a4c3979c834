// Loaded into the server under test. Generated stores and alert destinations name random addresses,
// and none of them may be looked up or called.
import dns from "node:dns";
import { Socket } from "node:net";

const database = new URL(process.env.DATABASE_URL ?? "");
const own = [database.port, process.env.PORT];
const refusal = () => Object.assign(new Error("connect ECONNREFUSED"), { code: "ECONNREFUSED" });
const { connect } = Socket.prototype;

Object.assign(Socket.prototype, {
  /** @this {Socket} @param {unknown[]} args */
  connect(...args) {
    const [first, second] = args.flat();
    const { port, host } = Object(typeof first === "object" ? first : { port: first, host: second });
    if (host === database.hostname && own.includes(String(port))) return Reflect.apply(connect, this, args);
    process.nextTick(() => this.destroy(refusal()));
    return this;
  },
});

/** @param {unknown[]} args */
const findNothing = (...args) => process.nextTick(/** @type {() => void} */ (args.at(-1)), refusal());
const { lookup } = dns;
Object.assign(dns.Resolver.prototype, { resolve4: findNothing, resolve6: findNothing });
Object.assign(dns, {
  /** @param {unknown[]} args */
  lookup: (...args) =>
    args[0] === database.hostname ? Reflect.apply(lookup, dns, args) : findNothing(...args),
});
