import http from "node:http";
import { text } from "node:stream/consumers";

/** fetch would neither send a foreign Host, nor leave a path as it is, nor read a reply before its body is sent. */
export const rawRequest = (port, options, write = (request) => request.end()) =>
  new Promise((resolve, reject) => {
    const request = http.request({ host: "127.0.0.1", port, agent: false, ...options }, async (reply) => {
      resolve({ status: reply.statusCode, headers: reply.headers, body: await text(reply) });
      request.destroy();
    });
    write(request.on("error", reject));
  });
