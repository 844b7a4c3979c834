// Stands in for pino's thread-stream in the Next bundle: see next.config.mjs.
module.exports = function ThreadStream() {
  throw new Error("pino's transports cannot be used in a route. Log to stderr.");
};
