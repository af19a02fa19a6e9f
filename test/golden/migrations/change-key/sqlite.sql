-- 0002_change_indexes.sql
create table "_mcpgen_rebuilt" (
  "sku" text not null,
  "region" text not null,
  primary key ("sku", "region")
);

insert into "_mcpgen_rebuilt" select
  "items"."sku",
  "items"."region"
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

create index "items_region_sku_aa98905e" on "items" ("region", "sku");
