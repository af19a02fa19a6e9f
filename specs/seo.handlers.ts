import { ToolError, type Tools } from "../generated/seo/handlers.js";

export const tools: Tools = {
  async get_keyword_rankings({ domain, keywords, region }, { store }) {
    const { total } = await store.rankings.search({ where: [["domain", "eq", domain]], limit: 1 });
    if (total === 0) {
      const tracked = await store.rankings.distinct("domain", { limit: 10 });
      throw new ToolError("not_found", `${domain} is not tracked. These are: ${tracked.join(", ")}.`);
    }
    const { items } = await store.rankings.search({
      where: [
        ["domain", "eq", domain],
        ["region", "eq", region],
        ["keyword", "in", keywords],
      ],
    });
    // A phrase that the site does not rank for comes back without a position.
    return {
      rankings: keywords.map((keyword) => items.find((it) => it.keyword === keyword) ?? { keyword }),
    };
  },
};
