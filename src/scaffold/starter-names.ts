/** The specs that `init` can start from. The command line lists them without loading any. */
export const starterNames = [
  "hr",
  "shop",
  "booking",
  "travel",
  "park",
  "seo",
  "helpdesk",
  "blank",
] as const;

export type Starter = (typeof starterNames)[number];
