export const SIGNATURE = "c2lnbmVk";

/** Server-sent events. */
export const eventStream = (events) => ({
  type: "text/event-stream",
  bytes: events
    .map((event) => {
      const name = event.type ? `event: ${event.type}\n` : "";
      return `${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
    })
    .join(""),
});

export const bearer = ({ authorization }) => authorization?.replace(/^Bearer /, "");

/** A reply that is cut off in a call has only the start of its arguments. */
export const argumentsOf = ({ call, end }) => JSON.stringify(call.input).slice(0, end === "cut-off" ? 5 : undefined);

/** Whether two lists of ids are the same, as each call needs one result. */
export const unpaired = (calls, results) => calls.join() !== results.join();
