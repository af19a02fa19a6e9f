export const timeZones = ["UTC", "Europe/Oslo", "America/St_Johns"];

export const timePools = {
  date: ["2024-02-29", "2026-01-31", "2026-03-29", "1999-12-31"],
  time: ["00:00:00", "09:30:00", "09:30:00.25", "23:59:59.999999"],
  timestamp: ["2024-02-29T00:00:00", "2026-01-31T09:30:00", "2026-01-31T09:30:00.25"],
  timestamptz: ["2024-02-29T00:00:00.000000Z", "2026-03-29T00:30:00.250000Z"],
  interval: ["00:00:00", "1 mon", "30 days", "-1 days +04:00:00", "1 year 2 mons"],
};

/** See `candidates`. */
export const timeArguments = {};
