// The contract tests import this entry point. It needs vitest and the SDK's clients.
export { testBoundaries } from "../testing/boundaries.js";
export { permissions } from "../testing/caller.js";
export { sdks } from "../testing/clients.js";
export {
  matchingPart,
  projection,
  fullProjection,
  withNestedItems,
  without,
} from "../testing/expectations.js";
export { advertisedSurface, committedSurface } from "../testing/launch.js";
export { setups } from "../testing/setups.js";
export { TestServer } from "../testing/test-server.js";
