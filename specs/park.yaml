# yaml-language-server: $schema=../schema/spec.schema.json
mcpgen: 1
name: park
description: Queues and opening hours in a theme park.
storage: memory

# Nine questions in ten are about queues or hours, so each has a narrow tool.
# The whole record is fetched only on demand.
entities:
  attraction:
    tools: [get]
    data: data/attractions.json
    fields:
      id: integer
      name: string
      park: string
      land: string
      type: string
      status: { enum: [OPERATING, DOWN, CLOSED] }
      wait_time: { type: integer, unit: minutes }
      fast_pass_available: boolean
      height_requirement: string?
      duration: string?
      description: text
      hwt: { type: integer, list: true, column: historical_wait_times, description: Waits in recent hours, unit: minutes }
      accessibility:
        fields: { wheelchair_accessible: boolean, assistive_listening: boolean }
      hours:
        column: seasonal_schedule
        fields: { summer: string?, winter: string? }
      metadata: { type: json, hidden: true }

tools:
  get_wait_times:
    description: Current queues at open attractions, shortest first.
    search: attraction
    where: { status: OPERATING }
    query: [name]
    filters: [land]
    sort: [wait_time]
    returns: [id, name, wait_time]

  get_opening_hours:
    description: When attractions open and close.
    search: attraction
    query: [name]
    filters: [land]
    sort: [name]
    returns: [id, name, status, hours.summer, hours.winter]

toolsets:
  visitor: [get_wait_times, get_opening_hours]

budget: { toolList: 500, result: 600 }
