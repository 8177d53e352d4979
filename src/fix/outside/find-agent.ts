export { findAgent } from "../../agent/outside/find-agent.ts";
