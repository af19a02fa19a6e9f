// It needs jose.
export { jwtTokens } from "../access/jwt.js";
