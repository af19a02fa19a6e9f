create table "teams" (
  "id" integer primary key autoincrement,
  "name" text not null
);

create table "tickets" (
  "id" integer primary key autoincrement,
  "team_id" integer not null references "teams" deferrable initially deferred,
  "subject" text not null,
  "body" text,
  "status" text not null,
  "priority" text not null,
  "requester" text,
  "closed_at" text
);

create table "comments" (
  "id" integer primary key autoincrement,
  "ticket_id" integer not null references "tickets" on delete cascade deferrable initially deferred,
  "author" text not null,
  "body" text not null,
  "created_at" text not null
);

create table "tags" (
  "ticket_id" integer not null references "tickets" on delete cascade deferrable initially deferred,
  "name" text not null,
  primary key ("ticket_id", "name")
);

create unique index "teams_name_ca99afe2" on "teams" ("name");

create index "teams_name_id_37a8bc93" on "teams" ("name", "id");

create index "tickets_team_id_id_6fa6dbbb" on "tickets" ("team_id", "id");

create index "tickets_requester_id_c936f613" on "tickets" ("requester", "id");

create index "comments_ticket_id_id_56d0ec30" on "comments" ("ticket_id", "id");

create index "tags_name_ticket_id_54c70d98" on "tags" ("name", "ticket_id");
