// This entry point needs jose.
export { jwtTokens } from "../access/jwt.js";
