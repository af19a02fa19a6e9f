// What the contract tests run on. It needs vitest and the SDK's clients.
export { testBoundaries } from "../testing/boundaries.js";
export { sdks } from "../testing/clients.js";
export { partLike, permissions, showing, showingAll, without } from "../testing/expectations.js";
export { advertisedSurface, committedSurface } from "../testing/launch.js";
export { setups } from "../testing/setups.js";
export { TestServer } from "../testing/test-server.js";
