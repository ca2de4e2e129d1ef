// The server half of AxiOwl's bridge protocol, for Node and Bun.
// `axiowl install` defines INSTALLED = {prefix, version} above this text.

const crypto = require("node:crypto");
const fs = require("node:fs");
const net = require("node:net");

const PROTOCOL = 1;
const MAX_FRAME_BYTES = 4 << 20;
const WINDOWS = process.platform === "win32";
const SOCKET_CHECK_MS = 5000;

/** Throw it from a handler only when nothing has been done, and nothing will be. */
class Refused extends Error {
  declined = "refused";
}

/** Likewise, when the same request may succeed later. */
class NotNow extends Error {
  declined = "not_now";
}

function parse(line, handlers) {
  let request;
  try {
    request = JSON.parse(line);
  } catch {
    throw new Refused("the request is not JSON");
  }
  if (request?.v !== PROTOCOL) throw new NotNow("the request is of another protocol version");
  if (typeof request.op !== "string" || !Object.hasOwn(handlers, request.op)) {
    throw new Refused("this bridge has no such operation");
  }
  if (request.op === "send" && ["session", "id", "text"].some((k) => typeof request[k] !== "string")) {
    throw new Refused("`send` needs a session, an id and a text");
  }
  return request;
}

async function answer(line, handlers, connection) {
  const frame = (fields) => JSON.stringify({ v: PROTOCOL, axiowl: INSTALLED.version, ...fields }) + "\n";
  try {
    const request = parse(line, handlers);
    return frame({ result: (await handlers[request.op](request, connection)) ?? {} });
  } catch (error) {
    return frame({ error: String(error?.message ?? error), declined: error?.declined });
  }
}

function converse(connection, handlers) {
  let pieces = [];
  let size = 0;
  let previous = Promise.resolve();
  connection.on("error", () => connection.destroy());
  connection.on("data", (chunk) => {
    while (chunk.length) {
      const end = chunk.indexOf(10);
      const piece = end < 0 ? chunk : chunk.subarray(0, end);
      pieces.push(piece);
      size += piece.length;
      if (size > MAX_FRAME_BYTES) return connection.destroy();
      if (end < 0) return;
      const line = Buffer.concat(pieces).toString();
      [pieces, size, chunk] = [[], 0, chunk.subarray(end + 1)];
      previous = previous.then(async () => {
        const reply = await answer(line, handlers, connection);
        if (connection.writable) connection.write(reply);
      });
    }
  });
}

function isPrivate(folder) {
  const found = fs.lstatSync(folder, { throwIfNoEntry: false });
  return Boolean(found) && (WINDOWS || (found.uid === process.getuid() && (found.mode & 0o077) === 0));
}

/**
 * Listen as a bridge of this kind. Each handler is `async (request, connection) => result`.
 * A failure to listen never reaches the host: the bridge is then absent, which `doctor` reports.
 */
function serve(kind, handlers) {
  handlers = { ready() {}, ...handlers };
  const name = `bridge-${kind}-${process.pid}-${crypto.randomBytes(3).toString("hex")}`;
  const address = INSTALLED.prefix + name;
  let server;

  function listen() {
    if (!isPrivate(INSTALLED.prefix.slice(0, -1))) return;
    if (WINDOWS) fs.writeFileSync(address, ""); // a pipe is no file, so this one shows it
    if (WINDOWS && server?.listening) return;
    server?.close(() => {});
    server = net.createServer((connection) => converse(connection, handlers));
    server.on("error", () => {});
    server.listen(WINDOWS ? `\\\\.\\pipe\\axiowl-${name}` : address);
    server.unref();
  }

  function quietly(action) {
    try {
      action();
    } catch {}
  }

  function close() {
    clearInterval(watch);
    process.off("exit", close);
    server?.close(() => {});
    quietly(() => fs.unlinkSync(address));
  }

  // A folder under /tmp goes with a reboot, and a cleaner may take the socket at any time.
  quietly(() => fs.mkdirSync(INSTALLED.prefix, { mode: 0o700 }));
  quietly(listen);
  const watch = setInterval(() => !fs.existsSync(address) && quietly(listen), SOCKET_CHECK_MS);
  watch.unref();
  process.on("exit", close);
  return { address, close };
}

module.exports = { serve, Refused, NotNow };
