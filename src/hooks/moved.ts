export { movedContract } from "../contract/moved.ts";
