# yaml-language-server: $schema=../schema/spec.schema.json
mcpgen: 1
name: helpdesk
description: Support tickets, with their comments and tags. All of it is sample data.

auth:
  keys: { admin: { env: HELPDESK_ADMIN_KEY } }
  # An agent's token has the claims `roles: [agent]` and `team: <id>`.
  jwt:
    issuer: { env: HELPDESK_ISSUER }
    audience: { env: HELPDESK_URL }
    jwks: { env: HELPDESK_JWKS_URL }
audit: true

entities:
  team:
    data: data/teams.csv
    tools: [search, create]
    fields:
      name: { type: string, unique: true }
    access:
      admin: all
      agent: { can: [read] }

  ticket:
    data: data/tickets.csv
    tools: [get, search, create, update, delete, aggregate]
    summary: [id, subject, status, priority, team.name]
    fields:
      team_id: { ref: team }
      subject: { type: string, minLength: 1, maxLength: 200 }
      body: text?
      status: { enum: [open, waiting, closed], default: open }
      priority: { enum: [low, normal, urgent], default: normal }
      requester: email?
      closed_at: { type: datetime?, readOnly: true }
    access:
      admin: all
      agent:
        can: [read, create, update]
        where: { team_id: { claim: team } }
        hide: [requester]

  comment:
    tools: [search, create]
    fields:
      ticket_id: { ref: ticket, onDelete: cascade }
      author: { type: string, readOnly: true }
      body: text
      created_at: { auto: created }
    access:
      admin: all
      agent: { can: [read, create], where: { ticket.team_id: { claim: team } } }

  tag:
    key: [ticket_id, name]
    tools: [search, create, delete]
    fields:
      ticket_id: { ref: ticket, onDelete: cascade }
      name: { type: string, minLength: 1, maxLength: 40 }
    access:
      admin: all
      agent: { can: [read, create, delete], where: { ticket.team_id: { claim: team } } }

tools:
  query:
    explore: all
    examples:
      - input:
          sql: >-
            select teams.name, count(*) as open from tickets join teams on teams.id = team_id
            where status = 'open' group by 1 order by 2 desc, 1
        expect: { items: [{ name: Devices, open: 2 }, { name: Billing, open: 1 }] }

  search_tickets:
    search: ticket
    filters: [team_id, status, priority, requester]
    sort: [-id]

  aggregate_tickets:
    aggregate: ticket
    groupBy: [status, priority, team.name]
    filters: [team_id]
    examples:
      - input: { group_by: [status] }
        expect:
          items:
            - { status: closed, count: 2 }
            - { status: open, count: 3 }
            - { status: waiting, count: 1 }

  update_ticket:
    update: ticket
    fields: [team_id, subject, body, priority, requester]

  close_ticket:
    update: ticket
    where: { status: { ne: closed } }
    set: { status: closed, closed_at: { auto: now } }
    returns: [id, status, closed_at]

  search_comments:
    search: comment
    filters:
      ticket_id: { required: true }
    returns: [id, author, body, created_at]
    sort: [id]

  create_comment:
    create: comment
    set: { author: { claim: sub } }

resources:
  ticket: { uri: "ticket://{ticket_id}", entity: ticket }

lint:
  ignore:
    - { rule: long-summary, at: search_comments.body, reason: A ticket's thread is read whole. }
