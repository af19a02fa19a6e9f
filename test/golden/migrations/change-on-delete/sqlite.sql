-- 0002_change_item_maker.sql
create table "_mcpgen_rebuilt" (
  "id" integer primary key autoincrement,
  "maker" integer not null references "makers" on delete cascade deferrable initially deferred
);

insert into sqlite_sequence select '_mcpgen_rebuilt', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_rebuilt" select
  "items"."id",
  "items"."maker"
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

create index "items_maker_id_f8911c62" on "items" ("maker", "id");
