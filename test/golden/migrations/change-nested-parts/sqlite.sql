-- 0002_change_item_address.sql
-- allow-drop: item.address.fax
drop index "items_addresstown_id_7f627e4b";

drop index "items_addressfax_id_e6494add";

create table "_mcpgen_rebuilt" (
  "id" integer primary key autoincrement,
  "address" text not null
);

insert into sqlite_sequence select '_mcpgen_rebuilt', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_rebuilt" select
  "items"."id",
  json(iif(json_type("items"."address") = 'object', json_set(json_set(json_remove(json_remove("items"."address", '$."fax"'), '$."town"'), '$."city"', ("items"."address" -> '$."town"')), '$."country"', json(coalesce(nullif(null, 'null'), '"NL"'))), "items"."address"))
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

create index "items_addresscity_id_2f54970f" on "items" (json_extract("address", '$."city"'), "id");

create index "items_addresscountry_id_321a7724" on "items" (json_extract("address", '$."country"'), "id");
